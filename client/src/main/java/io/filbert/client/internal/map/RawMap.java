package io.filbert.client.internal.map;

import static java.util.Objects.requireNonNull;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.client.internal.object.RemoteObjects;
import io.filbert.protocol.MessageType;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A map whose keys and values stay serialized, for commands that lack their classes. Thread-safe. */
public final class RawMap {
    public static final String SERVICE = RemoteMaps.SERVICE;

    private final ObjectCalls calls;

    /** Unlike {@link RemoteMaps#get}, it does not create the map. */
    public RawMap(RemoteObjects objects, String name) {
        calls = new ObjectCalls(objects, SERVICE, name);
    }

    public void create() {
        calls.invoker.call(calls.onProxy(MessageType.CLIENT_CREATE_PROXY));
    }

    public boolean isEmpty() {
        return calls.invoker.call(calls.onWhole(MessageType.MAP_IS_EMPTY)).isTrue();
    }

    public Iterator<byte[]> keys(int fetchSize) {
        IntStream partitions = IntStream.range(0, calls.invoker.partitionCount());
        return new BatchIterator<>(calls, MessageType.MAP_FETCH_KEYS, partitions, fetchSize, List.of()) {
            @Override
            Batch<byte[]> read(Message reply) {
                byte[] cursor = requireNonNull(reply.nextBytesOrNull());
                return new Batch<>(cursor, reply.nextList(keys -> requireNonNull(keys.nextBytesOrNull())));
            }
        };
    }

    /** Begins a call for the key's partition in this cluster. */
    public Call onKey(MessageType type, byte[] key, long... fixed) {
        return calls.onKey(type, key, fixed);
    }

    /** Adds the map's name, which follows the fixed-size parameters. */
    public Call named(Call call) {
        return calls.named(call);
    }

    public Call toRemove(MessageType type, UUID registration) {
        return calls.toRemove(type, registration);
    }

    /** Reads a key or a value of a built-in type. */
    public @Nullable Object toObject(byte[] data) {
        return calls.toObject(data, 0, data.length);
    }
}
