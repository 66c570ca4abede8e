/** Predicates, aggregators, projections and indexes, named as in Hazelcast. Public API. */
@NullMarked
package io.filbert.client.query;

import org.jspecify.annotations.NullMarked;
