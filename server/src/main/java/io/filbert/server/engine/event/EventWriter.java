package io.filbert.server.engine.event;

import io.filbert.protocol.MessageWriter;
import java.util.UUID;
import java.util.function.Consumer;

/** Gives an event the form that a listener's client expects. Each structure has its own. */
public interface EventWriter {
    /** Adds the parameters to a message that has been begun. {@code type} is the one that this listener is told. */
    void write(Event event, int type, boolean withValues, MessageWriter out);

    /**
     * Likewise for the message that empties a near cache which may have missed an invalidation.
     *
     * @param lastNumber adds the partition's UUID and its last sequence
     */
    default void writeInvalidateAll(UUID member, Consumer<MessageWriter> lastNumber, MessageWriter out) {
        lastNumber.accept(out.putUuid(member));
        out.nullFrame();
    }
}
