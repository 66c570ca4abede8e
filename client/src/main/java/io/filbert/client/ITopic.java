package io.filbert.client;

import io.filbert.client.listener.MessageListener;
import java.util.Collection;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A topic, whose messages go to the listeners that it has when they are published. */
public interface ITopic<E> extends DistributedObject {
    /** Sends a message. */
    void publish(E message);

    /** Like {@link #publish}, without waiting. */
    CompletionStage<@Nullable Void> publishAsync(E message);

    /** Sends several messages, in their order. */
    void publishAll(Collection<? extends E> messages);

    /** Adds a listener, and returns its id. */
    UUID addMessageListener(MessageListener<E> listener);

    /** Returns false if there is no such listener. */
    boolean removeMessageListener(UUID id);
}
