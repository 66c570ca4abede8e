package io.filbert.client.internal.map;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.net.Message;
import io.filbert.client.query.Predicate;
import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Begins the requests of one map, and reads the objects in their replies. */
final class MapCalls {
    final RemoteMaps maps;
    final Invoker invoker;
    final String name;

    private final byte[] nameBytes;

    MapCalls(RemoteMaps maps, String name) {
        this.maps = maps;
        this.name = name;
        invoker = maps.invoker;
        nameBytes = name.getBytes(UTF_8);
    }

    /** Rounds away from 0, which has a meaning of its own. */
    static long millis(long time, TimeUnit unit) {
        long millis = unit.toMillis(time);
        return millis == 0 ? Long.signum(time) : millis;
    }

    static long thread() {
        return Thread.currentThread().getId();
    }

    byte[] key(Object key) {
        return maps.serialization.toData(requireNonNull(key, "a key must not be null"));
    }

    byte[] value(Object value) {
        return maps.serialization.toData(requireNonNull(value, "a value must not be null"));
    }

    /** For the calls that cannot page. */
    byte[] predicate(Predicate<?, ?> predicate) {
        requireNonNull(predicate, "a predicate must not be null");
        if ((predicate instanceof InPartitions<?, ?> some ? some.target() : predicate) instanceof Paging) {
            throw new IllegalArgumentException("A paging predicate is for keySet, values and entrySet only");
        }
        return value(predicate instanceof InPartitions<?, ?> some ? some.toSend() : predicate);
    }

    int partitionOf(byte[] key) {
        return Data.partition(HeapMessageWriter.littleEndian(key), 0, key.length, invoker.partitionCount());
    }

    Call onKey(MessageType type, byte[] key, long... fixed) {
        return onKey(type, key, 0, fixed);
    }

    Call onEntry(MessageType type, byte[] key, byte[] value, long... fixed) {
        return onKey(type, key, value.length, fixed).add(value);
    }

    Call onMap(MessageType type) {
        return named(new Call(type));
    }

    Call onProxy(MessageType type) {
        return onMap(type).add(RemoteMaps.SERVICE.getBytes(UTF_8));
    }

    Call toRemove(MessageType type, UUID registration) {
        Call call = new Call(type);
        call.request.putUuid(registration);
        return named(call);
    }

    /** Adds the map's name, which follows the fixed-size parameters. */
    Call named(Call call) {
        return call.add(nameBytes);
    }

    /** Reads the next frame as an object, unless it is null. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    <T> @Nullable T nextOrNull(Message reply) {
        if (reply.reader.skipNull()) {
            return null;
        }
        reply.reader.nextData();
        return toObject(reply.bytes, reply.reader.frameOffset(), reply.reader.frameLength());
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    <T> T next(Message reply) {
        return requireNonNull(nextOrNull(reply), "the map holds a null");
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    <T> @Nullable T toObject(byte[] bytes, int offset, int length) {
        return (T) maps.serialization.toObject(bytes, offset, length);
    }

    /** Reads a list of keys and values. */
    <K, V> void readEntries(Message reply, BiConsumer<K, V> target) {
        for (reply.reader.begin(); !reply.reader.skipEnd(); ) {
            target.accept(next(reply), next(reply));
        }
    }

    private Call onKey(MessageType type, byte[] key, int moreBytes, long[] fixed) {
        Call call = new Call(type, partitionOf(key), nameBytes.length + key.length + moreBytes);
        for (long parameter : fixed) {
            call.request.putLong(parameter);
        }
        return named(call).add(key);
    }
}
