package io.filbert.server.browse;

import static java.util.Objects.requireNonNull;

import io.filbert.client.internal.map.RawMap;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.net.Observer;
import io.filbert.client.internal.object.RemoteObjects;
import io.filbert.client.internal.serial.SerialSettings;
import io.filbert.client.internal.serial.Serialization;
import io.filbert.client.query.Predicates;
import io.filbert.client.query.Projections;
import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.server.display.Display;
import io.filbert.server.importer.Endpoint;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One map, over one connection, so that a forwarded port is enough. Keys and values stay serialized. Only {@link #set} creates
 * the map. Its methods throw what the client's do. Confined to one thread.
 */
public final class MapBrowser implements AutoCloseable {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration CALL_TIMEOUT = Duration.ofMinutes(2);
    private static final Duration HEARTBEAT_TIMEOUT = Duration.ofSeconds(30);
    private static final int MAX_CALLS_IN_FLIGHT = 1000;
    private static final int FETCH_SIZE = 256;
    private static final long THREAD = 1;

    /** An iterator's position is two ints. The first is the low one here, and is negative at the end. */
    private static final long FIRST_POSITION = -1L << Integer.SIZE | Integer.MAX_VALUE;

    public final Display display;

    private final Invoker invoker;
    private final Serialization serialization;
    private final RawMap map;

    public MapBrowser(Endpoint endpoint, String name) {
        invoker = Invoker.connect(
                endpoint.network(CONNECT_TIMEOUT, CALL_TIMEOUT, HEARTBEAT_TIMEOUT, MAX_CALLS_IN_FLIGHT), Observer.NONE);
        SerialSettings settings = new SerialSettings(Map.of(), Map.of(), List.of(), MapBrowser.class.getClassLoader());
        serialization = new Serialization(settings, invoker.schemas);
        map = new RawMap(new RemoteObjects(invoker, settings), name);
        display = new Display(invoker.schemas::fetch);
    }

    /** For the built-in types. */
    public byte[] toData(Object object) {
        return serialization.toData(object);
    }

    public byte @Nullable [] get(byte[] key) {
        return invoker.call(map.onKey(MessageType.MAP_GET, key, THREAD)).nextBytesOrNull();
    }

    /** A negative time-to-live stands for the map's. */
    public void set(byte[] key, byte[] value, long ttlMillis) {
        map.create();
        invoker.call(map.onKey(MessageType.MAP_SET, key, THREAD, ttlMillis).add(value));
    }

    /** Returns false if the key has no entry, or is locked. */
    public boolean tryRemove(byte[] key) {
        return invoker.call(map.onKey(MessageType.MAP_TRY_REMOVE, key, THREAD, 0))
                .isTrue();
    }

    public boolean isLocked(byte[] key) {
        return invoker.call(map.onKey(MessageType.MAP_IS_LOCKED, key)).isTrue();
    }

    public int size() {
        return invoker.call(map.named(new Call(MessageType.MAP_SIZE))).reader.fixedInt(0);
    }

    public void clear() {
        invoker.call(map.named(new Call(MessageType.MAP_CLEAR)));
    }

    public Iterator<byte[]> keys() {
        return map.keys(FETCH_SIZE);
    }

    /**
     * Shows the entries that match a condition until the visitor returns false. It goes a batch at a time, so that a loose
     * condition costs the cluster little. A member cannot send a key and a value of unknown types in one row, so each value is
     * read afterwards.
     */
    public void query(String condition, BiPredicate<byte[], byte[]> visitor) {
        byte[] projection = toData(Projections.singleAttribute("__key"));
        byte[] predicate = toData(Predicates.sql(condition));
        for (int partition = 0; partition < invoker.partitionCount(); partition++) {
            for (long position = FIRST_POSITION; (int) position >= 0; ) {
                Call call = new Call(MessageType.MAP_FETCH_WITH_QUERY, partition, predicate.length);
                call.request.putInt(FETCH_SIZE);
                map.named(call).request.frame().putLong(position);
                Message batch = invoker.call(call.add(projection).add(predicate));
                List<byte[]> keys = batch.nextList(list -> requireNonNull(list.nextBytesOrNull()));
                position = batch.nextFrame().getLong();
                for (byte[] key : keys) {
                    placeIn(partition, key);
                    byte[] value = peek(key);
                    if (value != null && !visitor.test(key, value)) {
                        return;
                    }
                }
            }
        }
    }

    @Override
    public void close() {
        invoker.close();
    }

    /** Unlike {@link #get}, it keeps the entry from neither expiry nor eviction. */
    private byte @Nullable [] peek(byte[] key) {
        Message view = invoker.call(map.onKey(MessageType.MAP_GET_ENTRY_VIEW, key, THREAD));
        if (view.reader.skipNull()) {
            return null;
        }
        // Its figures, its key and its value.
        view.reader.begin();
        view.reader.nextBytes();
        view.reader.nextData();
        return view.nextBytesOrNull();
    }

    /** A projected key may have lost its partition hash. That is no part of its identity, so any that leads there will do. */
    private void placeIn(int partition, byte[] key) {
        int count = invoker.partitionCount();
        if (Data.partition(HeapMessageWriter.littleEndian(key), 0, key.length, count) != partition) {
            ByteBuffer.wrap(key).putInt(0, count + partition);
        }
    }
}
