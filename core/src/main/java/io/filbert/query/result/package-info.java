/** What a query makes of the entries that match: an aggregate, a projection or a page. */
@NullMarked
package io.filbert.query.result;

import org.jspecify.annotations.NullMarked;
