/**
 * JCache, as Hazelcast's client provider uses it. A cache is a map of a type of its own, so its entries expire, are evicted and
 * are replicated as a map's are. Its configuration is its entry's settings in the catalog, and ends with it.
 *
 * <p>Begin with {@code KeyCalls}, which executes every call on one key. A call on many keys makes such a call for each
 * ({@code KeySteps}). What needs a loader, a writer, a processor or an expiry policy of the user's is decided by a {@code
 * CacheJob}, away from the workers.
 */
@NullMarked
package io.filbert.server.structure.cache;

import org.jspecify.annotations.NullMarked;
