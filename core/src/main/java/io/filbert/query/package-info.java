/**
 * Queries over serialized entries. {@link io.filbert.query.Queries} is the way in. Every {@code byte[]} here is a whole
 * serialized key, value or object, and every failure a {@link io.filbert.protocol.RequestException}.
 *
 * <pre>
 * value      One value of an attribute: its kind, order and conversions
 * read       Finding attributes in JSON, Compact and Portable
 * predicate  Parsing and testing conditions
 * plan       Choosing and searching indexes
 * result     Aggregations, projections and pages
 * </pre>
 */
@NullMarked
package io.filbert.query;

import org.jspecify.annotations.NullMarked;
