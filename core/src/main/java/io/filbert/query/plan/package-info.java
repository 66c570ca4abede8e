/** Finds the indexes that can serve a predicate, and searches them for candidates. */
@NullMarked
package io.filbert.query.plan;

import org.jspecify.annotations.NullMarked;
