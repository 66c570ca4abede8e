package io.filbert.client.listener;

/** Hears of {@code evictAll}, which makes no event for each entry. */
@FunctionalInterface
public interface MapEvictedListener extends MapListener {
    /** Is called if any entries went. */
    void mapEvicted(MapEvent event);
}
