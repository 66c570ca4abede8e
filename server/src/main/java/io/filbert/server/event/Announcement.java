package io.filbert.server.event;

/** Something that happened to a map or a topic as a whole. The owner of its name's partition tells the listeners. */
public enum Announcement {
    MAP_CLEARED,
    MAP_EVICTED_ALL,
    MAP_CREATED,
    MAP_DESTROYED,
    TOPIC_CREATED,
    TOPIC_DESTROYED
}
