/**
 * MultiMap. Each pair of a key and a value is an entry in its key's partition, so a change costs the same however many values
 * the key has.
 *
 * <pre>
 * MultiMapStructure  describes it to the member, and has its listeners and its block
 * KeyCalls           work on one key, and WholeCalls walk all partitions
 * Pairs              is one call's view of a StoredMultiMap, whose PairIndex finds a key's pairs
 * Pair               is the layout of an entry's key
 * </pre>
 */
@NullMarked
package io.filbert.server.structure.multimap;

import org.jspecify.annotations.NullMarked;
