/**
 * Runs a map's queries across the cluster.
 *
 * <pre>
 * QueryCalls -> QueryCall -> a QueryTurn on each member -> QuickPass or QueryWalkers -> QueryStep
 *            <- RowSink or MergingSink <- TurnResult
 * </pre>
 */
@NullMarked
package io.filbert.server.structure.map.query;

import org.jspecify.annotations.NullMarked;
