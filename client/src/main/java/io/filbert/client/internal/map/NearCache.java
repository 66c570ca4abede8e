package io.filbert.client.internal.map;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.net.Subscription;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.protocol.Data;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One map's values in this process, serialized, so that a caller cannot change what the next one gets. Thread-safe.
 *
 * <p>A read leaves a token under its key before it is sent, and its reply replaces only that token. An invalidation that
 * comes in between removes the token, so a value that is already old is never kept. The cache is used only while every
 * member's invalidations reach it, and is emptied whenever one may have been missed.
 */
final class NearCache implements Subscription {
    private static final int INVALIDATION_FLAG = 256;
    private static final int BATCH_EVENT = 1;

    /** The last invalidation of a partition. Its numbers begin anew with each UUID. */
    private record Position(@Nullable UUID uuid, long sequence) {}

    private final ObjectCalls calls;

    /** A value is its bytes, or the token of a read that is on its way. */
    private final Cache<ByteBuffer, Object> cache;

    /** Confined to the I/O thread. */
    private final Map<Integer, Position> positions = new HashMap<>();

    private volatile boolean usable;

    NearCache(ObjectCalls calls, NearCacheSettings settings) {
        this.calls = calls;
        Caffeine<Object, Object> builder =
                Caffeine.newBuilder().maximumSize(settings.maxEntries()).executor(Runnable::run);
        cache = (settings.timeToLive().isZero() ? builder : builder.expireAfterWrite(settings.timeToLive())).build();
    }

    byte @Nullable [] get(byte[] key) {
        byte[] value = usable && cache.getIfPresent(idOf(key)) instanceof byte[] bytes ? bytes : null;
        calls.invoker.observer.nearCacheRead(calls.name, value != null);
        return value;
    }

    /** Keeps the values that a get or a getAll will bring for these keys. */
    void fillFrom(Call read, List<byte[]> keys) {
        Object token = new Object();
        keys.forEach(key -> cache.put(idOf(key), token));
        read.beforeEnd(reply -> {
            if (reply != null && usable) {
                int start = reply.reader.position();
                if (read.type == MessageType.MAP_GET) {
                    keep(keys.get(0), token, reply);
                } else {
                    for (reply.reader.begin(); !reply.reader.skipEnd(); ) {
                        keep(requireNonNull(reply.nextBytesOrNull()), token, reply);
                    }
                }
                reply.reader.seek(start);
            }
            keys.forEach(key -> cache.asMap().remove(idOf(key), token));
        });
    }

    /** Forgets keys, or all if null: now for the caller's next async read, and at the end for reads that came between. */
    Call invalidateAround(Call write, @Nullable List<byte[]> keys) {
        Runnable forget = keys == null ? cache::invalidateAll : () -> keys.forEach(key -> cache.invalidate(idOf(key)));
        forget.run();
        write.beforeEnd(reply -> forget.run());
        return write;
    }

    @Override
    public Call toRegister(boolean localOnly) {
        Call call = new Call(MessageType.MAP_ADD_NEAR_CACHE_INVALIDATION_LISTENER);
        call.request.putInt(INVALIDATION_FLAG).putBoolean(localOnly);
        return calls.named(call);
    }

    @Override
    public Call toRemove(UUID registration) {
        return calls.toRemove(MessageType.MAP_REMOVE_ENTRY_LISTENER, registration);
    }

    @Override
    public void onCoverage(boolean complete) {
        usable = false;
        forgetAll();
        usable = complete;
    }

    @Override
    public void onEvent(Message event) {
        MessageReader reader = event.reader;
        if (event.eventNumber() != BATCH_EVENT) {
            invalidate(
                    event.nextBytesOrNull(),
                    new Position(reader.fixedUuid(Frames.UUID_BYTES), reader.fixedLong(2 * Frames.UUID_BYTES)));
            return;
        }
        List<byte @Nullable []> keys = event.<byte @Nullable []>nextList(Message::nextBytesOrNull);
        reader.nextBytes(); // Who made the changes.
        ByteBuffer uuids = event.nextFrame();
        ByteBuffer sequences = event.nextFrame();
        keys.forEach(key -> invalidate(key, new Position(Message.readUuid(uuids), sequences.getLong())));
    }

    private void invalidate(byte @Nullable [] key, Position now) {
        Position last = key == null ? null : positions.put(calls.partitionOf(key), now);
        if (key == null
                || (last != null && !(Objects.equals(last.uuid, now.uuid) && now.sequence <= last.sequence + 1))) {
            forgetAll();
        } else {
            cache.invalidate(idOf(key));
        }
    }

    private void keep(byte[] key, Object token, Message reply) {
        byte[] value = reply.nextBytesOrNull();
        if (value != null) {
            cache.asMap().replace(idOf(key), token, value);
        }
    }

    private void forgetAll() {
        positions.clear();
        cache.invalidateAll();
    }

    private static ByteBuffer idOf(byte[] key) {
        return ByteBuffer.wrap(key, Data.TYPE_OFFSET, key.length - Data.TYPE_OFFSET);
    }
}
