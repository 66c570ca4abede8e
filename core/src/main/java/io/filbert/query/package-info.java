/**
 * Predicates, aggregators, projections and paging over serialized entries, and the rows of secondary indexes. {@link
 * io.filbert.query.Queries} is the way in. Every {@code byte[]} here is a whole serialized key, value or object, and
 * every failure a {@link io.filbert.protocol.RequestException}.
 */
@NullMarked
package io.filbert.query;

import org.jspecify.annotations.NullMarked;
