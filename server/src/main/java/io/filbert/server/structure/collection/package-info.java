/**
 * What queues, lists, sets and multimaps have in common. In all of them an item is one entry, and the order is derived from
 * the entries' keys. So no change to an item can be half made.
 *
 * <pre>
 * CollectionCalls  are the calls that they share, and the walks that those are made of
 * Items            is one step's view of a collection; in ValueItems, an item is its entry's value
 * Walk             is what a call keeps between its steps
 * Given, GivenSet  are the values that a call has brought, in their order and for looking up
 * Rows             keep an order in native memory
 * CollectionBlock  is the block of a list or a set
 * </pre>
 */
@NullMarked
package io.filbert.server.structure.collection;

import org.jspecify.annotations.NullMarked;
