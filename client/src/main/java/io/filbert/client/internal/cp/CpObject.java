package io.filbert.client.internal.cp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.client.internal.object.RemoteObject;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import java.util.UUID;
import java.util.function.Consumer;

/** What the handles of all CP structures have. */
abstract class CpObject extends RemoteObject {
    final Group group;

    CpObject(ObjectCalls calls, Group group) {
        super(calls);
        this.group = group;
    }

    @Override
    public final void destroy() {
        Call call = group.call(MessageType.CP_GROUP_DESTROY_CP_OBJECT, fixed -> {});
        invoker.call(calls.named(call.add(calls.service.getBytes(UTF_8))).identified());
    }

    final Call call(MessageType type, Consumer<MessageWriter> fixed) {
        return calls.named(group.call(type, fixed));
    }

    final Call read(MessageType type) {
        return call(type, fixed -> {}).reading();
    }

    /** A call on behalf of a thread, with an id by which a member knows a repeat. */
    final Call ofThread(MessageType type, long session, long thread, Consumer<MessageWriter> more) {
        return call(
                        type,
                        fixed -> more.accept(
                                fixed.putLong(session).putLong(thread).putUuid(UUID.randomUUID())))
                .identified();
    }
}
