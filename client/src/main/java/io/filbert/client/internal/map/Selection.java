package io.filbert.client.internal.map;

import static java.util.Objects.requireNonNull;

import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.client.query.Predicate;
import io.filbert.protocol.MessageType;

/** What a query returns of each entry, with the protocol's number for that and its two messages. */
enum Selection {
    KEYS(0, MessageType.MAP_KEY_SET_WITH_PREDICATE, MessageType.MAP_KEY_SET_WITH_PAGING_PREDICATE),
    VALUES(1, MessageType.MAP_VALUES_WITH_PREDICATE, MessageType.MAP_VALUES_WITH_PAGING_PREDICATE),
    ENTRIES(2, MessageType.MAP_ENTRIES_WITH_PREDICATE, MessageType.MAP_ENTRIES_WITH_PAGING_PREDICATE);

    final int id;
    final MessageType whole;
    final MessageType paged;

    Selection(int id, MessageType whole, MessageType paged) {
        this.id = id;
        this.whole = whole;
        this.paged = paged;
    }

    /** Serializes the predicate of a call that cannot page. */
    static byte[] unpaged(ObjectCalls calls, Predicate<?, ?> predicate) {
        requireNonNull(predicate, "a predicate must not be null");
        if ((predicate instanceof InPartitions<?, ?> some ? some.target() : predicate) instanceof Paging) {
            throw new IllegalArgumentException("A paging predicate is for keySet, values and entrySet only");
        }
        return calls.value(predicate instanceof InPartitions<?, ?> some ? some.toSend() : predicate);
    }
}
