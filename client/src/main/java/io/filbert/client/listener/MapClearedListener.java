package io.filbert.client.listener;

/** Hears of {@code clear}, which makes no event for each entry. */
@FunctionalInterface
public interface MapClearedListener extends MapListener {
    /** Is called if any entries went. */
    void mapCleared(MapEvent event);
}
