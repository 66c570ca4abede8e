package io.filbert.client.internal.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.filbert.client.UnavailableException;
import io.filbert.client.internal.serial.SchemaStore;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.Schema;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The Compact schemas that the client has given to the cluster, or got from it. Thread-safe. */
public final class ClusterSchemas implements SchemaStore {
    private static final long PAUSE_NANOS = MILLISECONDS.toNanos(100);

    private final Invoker invoker;
    private final Map<Long, Schema> known = new ConcurrentHashMap<>();
    private final Set<Long> published = ConcurrentHashMap.newKeySet();

    ClusterSchemas(Invoker invoker) {
        this.invoker = invoker;
    }

    @Override
    public void publish(long id, Schema schema) {
        if (published.contains(id)) {
            return;
        }
        known.put(id, schema);
        long startNanos = System.nanoTime();
        // A member that joins just now may have been passed over.
        while (!sendToMembers(schema).containsAll(invoker.connections.members.keySet())) {
            if (System.nanoTime() - startNanos > invoker.settings.callTimeout().toNanos()) {
                throw new UnavailableException("The schema of " + schema.typeName() + " does not reach every member");
            }
            LockSupport.parkNanos(PAUSE_NANOS);
        }
        published.add(id);
    }

    @Override
    public @Nullable Schema fetch(long id) {
        if (!known.containsKey(id)) {
            Call call = new Call(MessageType.CLIENT_FETCH_SCHEMA);
            call.request.putLong(id);
            MessageReader reply = invoker.await(invoker.startAtOnce(call)).reader;
            if (!reply.skipNull()) {
                known.put(id, Schema.read(reply));
            }
        }
        return known.get(id);
    }

    /** Returns null if there is nothing to send. */
    @Nullable
    Call callToSendAll() {
        if (known.isEmpty()) {
            return null;
        }
        Call call = new Call(MessageType.CLIENT_SEND_ALL_SCHEMAS);
        call.request.begin();
        known.values().forEach(schema -> schema.write(call.request));
        call.request.end();
        return call;
    }

    private Set<UUID> sendToMembers(Schema schema) {
        Call call = new Call(MessageType.CLIENT_SEND_SCHEMA);
        schema.write(call.request);
        Set<UUID> reached = new HashSet<>();
        for (ByteBuffer ids = invoker.await(invoker.startAtOnce(call)).nextFrame(); ids.hasRemaining(); ) {
            reached.add(Message.readUuid(ids));
        }
        return reached;
    }
}
