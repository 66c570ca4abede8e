package io.filbert.client.internal.object;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.net.Subscription;
import io.filbert.protocol.MessageType;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * A user's listener on a whole object.
 *
 * @param flags the request's parameters before {@code localOnly}
 * @param handler runs on an event thread
 */
public record Listening(
        ObjectCalls calls, MessageType add, MessageType remove, List<Boolean> flags, Consumer<Message> handler)
        implements Subscription {
    /** Returns false if no such listener has the id. */
    public static boolean end(ObjectCalls calls, UUID id) {
        return calls.invoker.subscriptions.remove(id, Listening.class);
    }

    /** Returns its id once every member has it. */
    public UUID begin() {
        return calls.invoker.subscriptions.add(this);
    }

    @Override
    public Call toRegister(boolean localOnly) {
        Call call = new Call(add);
        flags.forEach(call.request::putBoolean);
        call.request.putBoolean(localOnly);
        return calls.named(call);
    }

    @Override
    public Call toRemove(UUID registration) {
        return calls.toRemove(remove, registration);
    }

    @Override
    public void onEvent(Message event) {
        calls.invoker.threads.deliver(event, () -> handler.accept(event));
    }
}
