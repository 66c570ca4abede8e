package io.filbert.client.internal.map;

import java.time.Duration;

/** What the builder says about one map's near cache. A time-to-live of zero is none. */
public record NearCacheSettings(long maxEntries, Duration timeToLive) {}
