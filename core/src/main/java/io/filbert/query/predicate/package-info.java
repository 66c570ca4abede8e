/** Predicates as trees of {@code Node}s, parsed from serialized objects or from SQL. */
@NullMarked
package io.filbert.query.predicate;

import org.jspecify.annotations.NullMarked;
