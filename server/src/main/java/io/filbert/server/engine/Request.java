package io.filbert.server.engine;

import static java.util.Objects.requireNonNull;

import io.filbert.object.NameKey;
import io.filbert.object.StoredObject;
import io.filbert.object.StoredObjects;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.engine.event.Subjects;
import io.filbert.store.Prefetcher;
import io.filbert.store.Store;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A reusable view of one request, read in place. Decoding needs no lock, so a whole batch is decoded up front. */
public final class Request {
    public final MessageReader message = new MessageReader();

    // Views for an operation to read its parameters into.
    public final Key key = new Key();
    public final Value value = new Value();
    public final Value expected = new Value();

    public MessageType type = MessageType.UNKNOWN;
    public long correlationId;
    public int partition;

    /** The client whose request it is, or null if it is the member's own. */
    public @Nullable UUID client;

    /** For a request with many entries: how many were applied before it had to wait. */
    public int progress;

    /** Set by a handler that takes several steps. */
    public @Nullable Continuation continuation;

    /** Whether an earlier try may have changed a database, so that it can no longer be called unexecuted. */
    public boolean inDoubt;

    /** The client's thread. Unless the decoder names one, each request counts as a thread of its own. */
    public long thread;

    /** How long it may be blocked. That is for ever if it is negative, as it is unless the decoder sets it. */
    public long timeoutMillis;

    /** Of a request that a part of a member has made. */
    public @Nullable Caller caller;

    /** Why it cannot be executed, if decoding has shown that. */
    public @Nullable RequestException error;

    /** When it was read, if its latency is sampled; else 0. */
    public long sampleStartNanos;

    private final Store store;
    private final Operations operations;
    private final NameKey name = new NameKey();
    private Operation operation;
    private boolean hasObject;
    private boolean hasKey;

    /** It outlasts the request, since the next often names the same one. */
    private @Nullable StoredObject object;

    public Request(Engine engine) {
        store = engine.store();
        operations = engine.operations();
        operation = operations.of(type);
    }

    /** Reads the header of a client's request. */
    public void wrap(ByteBuffer buffer, int from, int to) {
        readHeader(buffer, from, to);
        setOperation(operations.forClient(type));
        if (operation.router != null) {
            route(operation.router);
        }
    }

    /** Likewise for one that a member has made or passed on. */
    public void wrap(Buffer bytes) {
        readHeader(bytes.bytes, bytes.start, bytes.end);
        setOperation(operations.of(type));
    }

    /** The object that it names, looked up again if that has been destroyed since. */
    public <T extends StoredObject> T object(Class<T> ofClass) {
        StoredObject known = requireNonNull(object);
        if (known.isRetired()) {
            known = known.current();
            object = known;
        }
        return ofClass.cast(known);
    }

    /** Unlike {@link #object}, it cannot fail. */
    public String objectName() {
        return requireNonNull(object).name();
    }

    /** Null unless it has been decoded, and names one. */
    public @Nullable StoredObject namedObject() {
        return hasObject && error == null ? object : null;
    }

    /** A reader of its own, which begins at the first parameter. */
    public MessageReader fromStart() {
        return new MessageReader().wrapRequest(message.buffer(), message.start(), message.start() + message.length());
    }

    /** The name of the object that it reads or changes, for people to read. Empty if it does not begin with one. */
    public String subject() {
        try {
            return operation.access == Operation.Access.NONE ? "" : fromStart().nextString(NameKey.MAX_BYTES);
        } catch (RequestException noName) {
            return "";
        }
    }

    /** The size below which the cluster may not serve it. */
    public int minimumMembers() {
        return hasObject ? object(StoredObject.class).minimumMembers(operation.isWrite()) : 0;
    }

    public boolean hasValidPartition() {
        return partition >= 0 && partition < store.partitionCount();
    }

    /** Reads the next frame as a name. The result is valid until the next is read. */
    public NameKey nextNameKey() {
        message.nextBytes();
        return name.set(message.buffer(), message.frameOffset(), message.frameLength());
    }

    public String nextName() {
        return nextNameKey().decode();
    }

    /** Reads the next frame into {@link #key}. */
    public Key nextKey() {
        message.nextData();
        key.wrap(store, message.buffer(), message.frameOffset(), message.frameLength());
        if (key.partition() != partition) {
            throw RequestException.malformed("the key belongs to partition " + key.partition() + ", not " + partition);
        }
        return key;
    }

    /** Like {@link #nextKey}, for a decoder of a request that touches no other. */
    public void onlyKey() {
        nextKey();
        hasKey = true;
    }

    public Value nextValue(Value target) {
        message.nextData();
        return target.wrap(message.buffer(), message.frameOffset(), message.frameLength());
    }

    public Operation operation() {
        return operation;
    }

    /** Whether it is executed in the shard of one partition. */
    public boolean isInPartition() {
        return operation.inPartition != null;
    }

    /** See {@link Frames#MOVED}. */
    public boolean hasMoved() {
        return (message.buffer().getShort(message.start() + Frames.FLAGS_OFFSET) & Frames.MOVED) != 0;
    }

    public boolean hasOnlyKey() {
        return hasKey;
    }

    /** Reads what the operation has said should be read first. Sets {@link #error} if it cannot. */
    public void decode() {
        try {
            if (!hasValidPartition() || !isInPartition()) {
                throw RequestException.malformed("there is no partition " + partition + " for it");
            }
            if (operation.namedFirst != null) {
                nextObject(operation.namedFirst);
            }
            if (operation.decoder != null) {
                operation.decoder.accept(this);
            }
        } catch (RuntimeException failure) {
            error = Failures.toError(failure);
        }
    }

    public void nextObject(StoredObjects<?, ?> among) {
        message.nextBytes();
        if (object == null || !object.isNamed(among, message.buffer(), message.frameOffset(), message.frameLength())) {
            object = among.get(name.set(message.buffer(), message.frameOffset(), message.frameLength()));
        }
        hasObject = true;
    }

    /** For a decoder that has to put the object's name together. */
    public void select(StoredObjects<?, ?> among, String objectName) {
        object = among.get(name.set(objectName));
        hasObject = true;
    }

    public void addTo(Prefetcher prefetcher) {
        if (error == null && hasKey) {
            prefetcher.add(requireNonNull(object).keyspace(), key);
        }
    }

    /** Tells its only key from nearly all others; 0 if it has none. */
    public long keyHash() {
        return hasKey ? key.hash(store.hashSeed()) : 0;
    }

    @SuppressWarnings("ReferenceEquality") // Storing it again would only cost a collector barrier.
    public void setClient(@Nullable UUID newClient) {
        if (client != newClient) {
            client = newClient;
        }
    }

    /** The partition goes into the message itself, where all that park, hand over or forward it will find it. */
    private void route(Function<MessageReader, String> router) {
        try {
            partition = Subjects.homeOf(router.apply(message), store.partitionCount());
        } catch (RequestException malformed) {
            // Decoding will find the same fault.
            partition = 0;
        }
        message.setPartition(partition);
        message.rewind();
    }

    private void setOperation(Operation next) {
        if (operation != next) {
            operation = next;
        }
    }

    private void readHeader(ByteBuffer buffer, int from, int to) {
        message.wrapRequest(buffer, from, to);
        type = MessageType.of(message.type());
        correlationId = message.correlationId();
        partition = message.partition();
        thread = correlationId;
        timeoutMillis = -1;
        error = null;
        sampleStartNanos = 0;
        progress = 0;
        inDoubt = false;
        continuation = null;
        hasObject = false;
        hasKey = false;
    }
}
