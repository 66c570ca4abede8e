package io.filbert.client.internal.net;

import io.filbert.client.FilbertException;
import io.filbert.client.OutcomeUnknownException;
import io.filbert.client.UnavailableException;
import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A request and its reply. The caller writes the parameters to {@link #request}, and after that the call belongs to the
 * I/O thread, which also completes it.
 */
public final class Call extends CompletableFuture<Message> {
    /** For {@link #mayWait}. */
    public static final long FOR_EVER = Long.MAX_VALUE / 4;

    /** These are {@linkplain #reading reads} whoever makes them. */
    private static final Set<MessageType> IDEMPOTENT = EnumSet.of(
            MessageType.CLIENT_CREATE_PROXY,
            MessageType.CLIENT_SEND_SCHEMA,
            MessageType.CLIENT_FETCH_SCHEMA,
            MessageType.MAP_GET,
            MessageType.MAP_GET_ALL,
            MessageType.MAP_GET_ENTRY_VIEW,
            MessageType.MAP_CONTAINS_KEY,
            MessageType.MAP_CONTAINS_VALUE,
            MessageType.MAP_SIZE,
            MessageType.MAP_IS_EMPTY,
            MessageType.MAP_ENTRY_SET,
            MessageType.MAP_KEY_SET,
            MessageType.MAP_FETCH_ENTRIES,
            MessageType.MAP_FETCH_WITH_QUERY,
            MessageType.MAP_KEY_SET_WITH_PREDICATE,
            MessageType.MAP_VALUES_WITH_PREDICATE,
            MessageType.MAP_ENTRIES_WITH_PREDICATE,
            MessageType.MAP_KEY_SET_WITH_PAGING_PREDICATE,
            MessageType.MAP_VALUES_WITH_PAGING_PREDICATE,
            MessageType.MAP_ENTRIES_WITH_PAGING_PREDICATE,
            MessageType.MAP_AGGREGATE,
            MessageType.MAP_AGGREGATE_WITH_PREDICATE,
            MessageType.MAP_PROJECT,
            MessageType.MAP_PROJECT_WITH_PREDICATE,
            MessageType.MAP_ADD_INDEX,
            MessageType.MAP_FLUSH,
            MessageType.MAP_IS_LOCKED);

    /** The frame headers and fixed-size parameters of most requests. */
    private static final int USUAL_OVERHEAD_BYTES = 80;

    public final HeapMessageWriter request;

    public final MessageType type;

    final int partition;
    final long startNanos = System.nanoTime();

    /** Whether a thread waits for it. Whoever clears it first, that thread or the I/O thread, tells the other so. */
    final AtomicBoolean blocksCaller = new AtomicBoolean();

    long waitNanos;
    long deadlineNanos;
    int attempts;

    /** Since when it needs a connection. Even a call that may wait for ever gets none later than the call time-out. */
    long sinceNanos = startNanos;

    /** Its share of the bound on calls in flight, if that is to be given back when it ends. */
    int permits;

    /** Whether some attempt may have been executed without an answer. */
    boolean inDoubt;

    /** Whether it belongs to one connection, and ends with that. */
    boolean pinned;

    @Nullable
    Consumer<@Nullable Message> beforeEnd;

    /** For a callback thread to run after the end. */
    @Nullable
    Runnable callback;

    /** Whether it changes nothing, or has the same effect however often it arrives. */
    private boolean idempotent;

    /** Whether it carries an id, by which a member knows a repeat. */
    private boolean identified;

    /** Whether it names a key, and has no time-out of its own. */
    private boolean untimedOnKey;

    /** {@code payloadBytes} is a guess, which saves growing the buffer. */
    public Call(MessageType type, int partition, int payloadBytes) {
        this.type = type;
        this.partition = partition;
        idempotent = IDEMPOTENT.contains(type);
        request = new HeapMessageWriter(USUAL_OVERHEAD_BYTES + payloadBytes);
        request.beginRequest(type, 0, partition);
    }

    public Call(MessageType type) {
        this(type, Frames.NO_PARTITION, 0);
    }

    /** Adds a frame. */
    public Call add(byte[] content) {
        request.bytes(content);
        return this;
    }

    /** Says how long the member may hold it back, on top of the call time-out. */
    public Call mayWait(long nanos) {
        untimedOnKey = false;
        waitNanos = Math.max(0, Math.min(nanos, FOR_EVER));
        return this;
    }

    /** Has the I/O thread run a short task on the reply, or on null, before anybody else learns the outcome. */
    public void beforeEnd(Consumer<@Nullable Message> task) {
        beforeEnd = task;
    }

    /** Says that it changes nothing, and so may be sent again. */
    public Call reading() {
        idempotent = true;
        return this;
    }

    /** Says that a member knows a repeat of it, so that it may be sent again. */
    public Call identified() {
        identified = true;
        return this;
    }

    /** Says that it names a key, which somebody may have locked. */
    public Call onKey() {
        untimedOnKey = true;
        return this;
    }

    boolean isRepeatable() {
        return idempotent || identified;
    }

    /** Whether it is a write that a lock can hold back for any time. */
    boolean mayMeetLock() {
        return untimedOnKey && !isRepeatable();
    }

    /** The failure of a call that is given up. */
    FilbertException failure(String reason) {
        return inDoubt && !idempotent
                ? new OutcomeUnknownException(type.label() + " may or may not have happened: " + reason)
                : new UnavailableException(type.label() + " has failed: " + reason);
    }
}
