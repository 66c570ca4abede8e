package io.filbert.server.engine.event;

import io.filbert.protocol.MessageWriter;

/** Gives an event the form that a listener's client expects. Each structure has its own. */
public interface EventWriter {
    /** Adds the parameters to a message that has been begun. {@code type} is the one that this listener is told. */
    void write(Event event, int type, boolean withValues, MessageWriter out);
}
