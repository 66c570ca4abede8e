/** The storage of secondary indexes: sorted tables of fixed-width rows. */
@NullMarked
package io.filbert.store.term;

import org.jspecify.annotations.NullMarked;
