package io.filbert.client.internal.structure;

import static java.util.Objects.requireNonNull;

import io.filbert.client.ITopic;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.object.Listening;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.client.internal.object.RemoteObject;
import io.filbert.client.listener.MessageListener;
import io.filbert.client.listener.TopicMessage;
import io.filbert.protocol.MessageType;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An {@link ITopic}. */
public final class RemoteTopic<E> extends RemoteObject implements ITopic<E> {
    public static final String SERVICE = "hz:impl:topicService";

    public RemoteTopic(ObjectCalls calls) {
        super(calls);
    }

    @Override
    public void publish(E message) {
        invoker.call(toPublish(message));
    }

    @Override
    public CompletionStage<@Nullable Void> publishAsync(E message) {
        return invoker.async(toPublish(message), reply -> null);
    }

    @Override
    public void publishAll(Collection<? extends E> messages) {
        invoker.call(calls.withValues(calls.atHome(MessageType.TOPIC_PUBLISH_ALL), messages));
    }

    @Override
    public UUID addMessageListener(MessageListener<E> listener) {
        requireNonNull(listener, "listener");
        Consumer<Message> handler = event ->
                listener.onMessage(new TopicMessage<>(calls.name, calls.<E>next(event), event.reader.fixedLong(0)));
        return new Listening(
                        calls,
                        MessageType.TOPIC_ADD_MESSAGE_LISTENER,
                        MessageType.TOPIC_REMOVE_MESSAGE_LISTENER,
                        List.of(),
                        handler)
                .begin();
    }

    @Override
    public boolean removeMessageListener(UUID id) {
        return Listening.end(calls, id);
    }

    private Call toPublish(E message) {
        return calls.atHome(MessageType.TOPIC_PUBLISH).add(calls.value(message));
    }
}
