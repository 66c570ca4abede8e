package io.filbert.client.listener;

import org.jspecify.annotations.Nullable;

/**
 * An item that was added to a collection, or removed from it.
 *
 * @param getItem null if the listener did not ask for it
 */
public record ItemEvent<E>(String getName, @Nullable E getItem) {}
