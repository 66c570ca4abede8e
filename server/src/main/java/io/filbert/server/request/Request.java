package io.filbert.server.request;

import static java.util.Objects.requireNonNull;

import io.filbert.map.Condition;
import io.filbert.map.GridMap;
import io.filbert.map.MapSettings;
import io.filbert.map.Maps;
import io.filbert.map.Write;
import io.filbert.map.lock.Holder;
import io.filbert.object.NameKey;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.store.Prefetcher;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A reusable view of one request, read in place. Decoding needs no lock, so a whole batch is decoded up front. */
final class Request implements Write {
    private static final UUID NO_CLIENT = new UUID(0, 0);

    final MessageReader message = new MessageReader();
    final Key key = new Key();
    final Value value = new Value();
    final Value expected = new Value();

    MessageType type = MessageType.UNKNOWN;
    long correlationId;
    int partition;

    /** Why it cannot be executed, if decoding has shown that. */
    @Nullable
    RequestException error;

    /** When it was read, if its latency is sampled; else 0. */
    long sampleStartNanos;

    /** For a request with many entries: how many were applied before it was parked. */
    int progress;

    /** The client whose request it is, or null if it is the member's own. */
    @Nullable
    UUID client;

    /** Of a {@link KeyCall}: the client's thread, and how long it waits for a lock, which is for ever if negative. */
    long thread;

    long timeoutMillis;

    /** Whether it has been locked out by an entry processor, its own included, rather than by a lock. */
    boolean behindProcessor;

    /** Of a request that is executed from its parked copy. */
    @Nullable
    Caller caller;

    private long ttlMillis;
    private long maxIdleMillis;

    private final Maps maps;
    private final NameKey mapName = new NameKey();
    private @Nullable GridMap map;

    Request(Maps maps) {
        this.maps = maps;
    }

    /** Reads the header. */
    void wrap(ByteBuffer buffer, int from, int to) {
        message.wrapRequest(buffer, from, to);
        type = MessageType.of(message.type());
        correlationId = message.correlationId();
        partition = message.partition();
        error = null;
        sampleStartNanos = 0;
        progress = 0;
        behindProcessor = false;
        ttlMillis = MAP_DEFAULT;
        maxIdleMillis = MAP_DEFAULT;
    }

    /** Whether it is executed in the shard of one partition. */
    boolean isKeyed() {
        return KeyCall.of(type) != null || PartitionCalls.serves(type) || EventCalls.serves(type);
    }

    boolean isWrite() {
        KeyCall call = KeyCall.of(type);
        return call != null ? call.isWrite() : PartitionCalls.writes(type) || EventCalls.writes(type);
    }

    /** The size below which the cluster may not serve it. */
    int minimumMembers() {
        MapSettings settings = namesMap() ? map().settings() : null;
        if (settings == null || settings.minMembersToRead() + settings.minMembersToWrite() == 0) {
            return 0;
        }
        return isWrite() ? settings.minMembersToWrite() : settings.minMembersToRead();
    }

    private boolean namesMap() {
        return !EventCalls.serves(type);
    }

    boolean hasValidPartition() {
        return partition >= 0 && partition < maps.store().partitionCount();
    }

    /** Reads the map of a keyed request and, for a {@link KeyCall}, all the rest. Sets {@link #error} if it cannot. */
    void decode() {
        try {
            if (!hasValidPartition()) {
                throw RequestException.malformed("there is no partition " + partition);
            }
            if (namesMap()) {
                nextMap();
            }
            KeyCall call = KeyCall.of(type);
            if (call != null) {
                decode(call);
            }
        } catch (RuntimeException failure) {
            error = Failures.toError(failure);
        }
    }

    /** The map that was named, looked up again if it has been destroyed since. */
    GridMap map() {
        GridMap known = requireNonNull(map);
        if (known.isRetired()) {
            known = maps.current(known);
            map = known;
        }
        return known;
    }

    /** Adds the key of a decoded {@link KeyCall}. Unlike {@link #map}, it cannot fail. */
    void addTo(Prefetcher prefetcher) {
        prefetcher.add(requireNonNull(map).keyspace(), key);
    }

    String mapName() {
        return requireNonNull(map).name();
    }

    /** Tells the key of a decoded {@link KeyCall} from nearly all others; 0 for any other request. */
    long keyHash() {
        return KeyCall.of(type) == null ? 0 : key.hash(maps.store().hashSeed());
    }

    Holder holder() {
        return new Holder(client != null ? client : NO_CLIENT, thread);
    }

    @SuppressWarnings("ReferenceEquality") // Storing it again would only cost a collector barrier.
    void setClient(@Nullable UUID newClient) {
        if (client != newClient) {
            client = newClient;
        }
    }

    @Override
    public Key key() {
        return key;
    }

    @Override
    public @Nullable Value value() {
        KeyCall call = KeyCall.of(type);
        return call != null && call.action == KeyCall.Action.REMOVE ? null : value;
    }

    @Override
    public Condition condition() {
        KeyCall call = KeyCall.of(type);
        return call == null ? Condition.ALWAYS : call.condition;
    }

    @Override
    public Value expected() {
        return expected;
    }

    @Override
    public long ttlMillis() {
        return ttlMillis;
    }

    @Override
    public long maxIdleMillis() {
        return maxIdleMillis;
    }

    @Override
    public boolean isEviction() {
        return type == MessageType.MAP_EVICT;
    }

    @Override
    public @Nullable UUID client() {
        return client;
    }

    /** Reads the next frame as the name of a map. */
    NameKey nextMapName() {
        message.nextBytes();
        return mapName.set(message.buffer(), message.frameOffset(), message.frameLength());
    }

    /** Reads the next frame as a name, under the rules for a map's. */
    String nextName() {
        return nextMapName().decode();
    }

    /** Reads the next frame into {@link #key}. */
    Key nextKey() {
        message.nextData();
        key.wrap(maps.store(), message.buffer(), message.frameOffset(), message.frameLength());
        if (key.partition() != partition) {
            throw RequestException.malformed("the key belongs to partition " + key.partition() + ", not " + partition);
        }
        return key;
    }

    Value nextValue(Value target) {
        message.nextData();
        return target.wrap(message.buffer(), message.frameOffset(), message.frameLength());
    }

    private void nextMap() {
        message.nextBytes();
        // The map is often the same as the last time.
        if (map == null || !map.isNamed(maps, message.buffer(), message.frameOffset(), message.frameLength())) {
            map = maps.get(mapName.set(message.buffer(), message.frameOffset(), message.frameLength()));
        }
    }

    private void decode(KeyCall call) {
        if (call.action == KeyCall.Action.PROCESS) {
            nextValue(value);
        }
        nextKey();
        if (call.condition == Condition.IF_EQUAL) {
            nextValue(expected);
        }
        if (call.action == KeyCall.Action.STORE) {
            nextValue(value);
        }
        thread = call.threadPosition == KeyCall.ABSENT ? Holder.ANY_THREAD : message.fixedLong(call.threadPosition);
        timeoutMillis = call.timeoutPosition == KeyCall.ABSENT ? -1 : message.fixedLong(call.timeoutPosition);
        if (call.expiryParameters > 0) {
            ttlMillis = message.fixedLong(call.expiryPosition());
        }
        if (call.expiryParameters > 1) {
            maxIdleMillis = message.fixedLong(call.expiryPosition() + Long.BYTES);
        }
    }
}
