package io.filbert.client.listener;

/**
 * Hears the events of the subinterfaces that it implements. Its methods are called on the client's event threads, in order
 * for each key and possibly at once for different keys. They may call the client, but hold up later events meanwhile.
 */
public interface MapListener {}
