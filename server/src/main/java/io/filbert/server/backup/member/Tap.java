package io.filbert.server.backup.member;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.filbert.failure.NoMemoryException;
import io.filbert.object.Effect;
import io.filbert.object.EffectReader;
import io.filbert.object.ObjectStore;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.backup.format.Chunk;
import io.filbert.server.backup.format.Mark;
import io.filbert.server.backup.format.RecordLayout;
import io.filbert.server.backup.format.RecordOutput;
import io.filbert.store.Shard;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.term.TermTable;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One partition's stream on its owner: the entries that a walk finds, in order with the changes to those that it has passed.
 * So once the walk has ended, every prefix of the stream gives a state that the partition has had. Guarded by the
 * partition's lock. It is also the reservation of the change that was added last.
 */
final class Tap implements Reservation {
    /** About the size of a chunk, and of what a step of the walk copies under the lock. */
    private static final int CHUNK_BYTES = 60 << 10;

    private static final int MAX_OBJECTS_PER_STEP = 256;
    private static final ByteBuffer NO_RECORDS = ByteBuffer.allocate(0);

    final long stream = ThreadLocalRandom.current().nextLong();

    private final Capture capture;
    private final ObjectStore objects;
    private final int partition;
    private final EntryMeta meta = new EntryMeta();

    /** With the cursors from which to go on. An object that is not here had nothing, or has been walked. */
    private final Map<StoredObject, Long> unwalked = new LinkedHashMap<>();

    private final Queue<RecordOutput> sealed = new ArrayDeque<>();
    private RecordOutput open = new RecordOutput();
    private int takenChunks;

    /** What the open chunk's records are about now. */
    private @Nullable StoredObject named;

    /** The part of the open chunk's array that the capture has been told of. */
    private int chargedBytes;

    /** Of the selected objects; negative after a change that had no effect. */
    private long entries;

    // Of the change that is reserved.
    private @Nullable StoredObject changing;
    private int lengthBefore;
    private long entriesBefore;
    private boolean empties;
    private boolean breaksHold;

    // Of the last hold.
    private int attempt;
    private @Nullable Mark mark;
    private int chunksBeforeCut;
    private boolean held;
    private long heldUntilNanos;

    Tap(Capture capture, ObjectStore objects, int partition) {
        this.capture = capture;
        this.objects = objects;
        this.partition = partition;
        for (StoredObject object : objects.all()) {
            if (capture.selection.includes(object)) {
                unwalked.put(object, Shard.START);
                entries += object.keyspace().size(partition);
            }
        }
        open.restart(partition);
        settle();
    }

    boolean isWalked() {
        return unwalked.isEmpty();
    }

    /** Takes one bounded step. It may throw {@link OnDisk} or an error for the command, and can then be repeated. */
    void walk(Predicate<StoredObject> mayRead) {
        for (int count = 0; !isWalked() && count < MAX_OBJECTS_PER_STEP && open.length() < CHUNK_BYTES; count++) {
            Map.Entry<StoredObject, Long> first = unwalked.entrySet().iterator().next();
            StoredObject object = first.getKey();
            if (!mayRead.test(object)) {
                throw new RequestException(
                        ErrorCode.SPLIT_BRAIN_PROTECTION,
                        "Split brain protection: the cluster has too few members to read " + object.objectName());
            }
            int before = open.length();
            try {
                long next = walk(object, first.getValue());
                if (next != Shard.END) {
                    first.setValue(next);
                    break;
                }
                unwalked.remove(object);
            } catch (RuntimeException failure) {
                // The cursor has not moved, so changes to these entries would go unrecorded.
                rewind(before);
                throw failure;
            }
        }
        settle();
    }

    /** Adds a change that is about to be made, unless the walk will see its result. May throw {@link NoMemoryException}. */
    Reservation reserve(StoredObject object, Effect effect) {
        Effect.State state = effect.kind == Effect.Kind.STATE ? requireNonNull(effect.state) : null;
        if (state != null && !object.isLasting(state.kind())) {
            return Reservation.NONE;
        }
        changing = object;
        lengthBefore = open.length();
        entriesBefore = object.keyspace().size(partition);
        empties = state == null && !effect.kind.hasKey();
        // What the member does by itself does not wait, and nothing that a client does next depends on it.
        breaksHold = switch (effect.kind) {
            case TOUCHED, EXPIRED -> false;
            case EVICTED -> effect.client != null;
            default -> true;
        };
        if (state != null) {
            about(object).state(state.kind(), state.key(), ByteBuffer.wrap(state.bytes()), objects.nowMillis());
        } else if (!empties && !isAhead(object, effect.key)) {
            add(object, effect);
        }
        return this;
    }

    @Override
    public void publish() {
        StoredObject object = requireNonNull(changing);
        long left = object.keyspace().size(partition);
        entries += entries < 0 ? 0 : left - entriesBefore;
        mark = breaksHold ? null : mark;
        if (empties) {
            about(object).add(RecordLayout.CLEAR);
            // A clear spares the state and the locked entries.
            unwalked.put(object, Shard.START);
            if (left == 0) {
                walkEmpty(object);
            }
        }
        settle();
    }

    @Override
    public void cancel() {
        StoredObject object = requireNonNull(changing);
        rewind(lengthBefore);
        // A clear that waits for the disk may have removed some entries already.
        if (object.keyspace().size(partition) != entriesBefore) {
            walkAgain(object);
        }
        settle();
    }

    /** Voids what the stream has of an object, and walks it again. */
    void walkAgain(StoredObject object) {
        about(object).add(RecordLayout.CLEAR);
        unwalked.put(object, Shard.START);
        entries = -1;
        settle();
    }

    /** Marks this place, if the walk has ended, and has writes wait for at most so long. */
    void hold(int newAttempt, long untilNanos) {
        if (newAttempt > attempt && isWalked()) {
            seal();
            attempt = newAttempt;
            chunksBeforeCut = takenChunks + sealed.size();
            mark = new Mark(partition, stream, chunksBeforeCut, entries());
            held = true;
            heldUntilNanos = untilNanos;
        }
    }

    boolean isHeld(LongSupplier nanoClock) {
        held = held && nanoClock.getAsLong() - heldUntilNanos < 0;
        return held;
    }

    /** Returns the mark, unless a write has come since. So the hold's time limit decides nothing about consistency. */
    @Nullable
    Mark release(int ofAttempt) {
        held &= ofAttempt < attempt;
        return ofAttempt == attempt ? mark : null;
    }

    boolean hasChunk(boolean upToCut) {
        return upToCut ? takenChunks < chunksBeforeCut : !sealed.isEmpty() || open.length() > 0;
    }

    int nextChunkBytes() {
        return requireNonNullElse(sealed.peek(), open).length();
    }

    /** Hands the next chunk over. */
    Chunk take() {
        if (sealed.isEmpty()) {
            seal();
        }
        RecordOutput first = sealed.remove();
        capture.charge(-first.capacity());
        return new Chunk(partition, stream, takenChunks++, isWalked(), first.records());
    }

    /** Shows the command whether it has missed the last chunks. */
    Chunk emptyChunk() {
        return new Chunk(partition, stream, takenChunks, isWalked(), NO_RECORDS);
    }

    void discard() {
        capture.charge(-chargedBytes
                - sealed.stream().mapToLong(RecordOutput::capacity).sum());
    }

    private long walk(StoredObject object, long cursor) {
        if (cursor == Shard.START) {
            addState(object);
        }
        Predicate<EntryRecord> add = entry -> {
            about(object).put(entry, entry.readMeta(meta));
            return open.length() < CHUNK_BYTES;
        };
        Consumer<DiskFault> refuse = fault -> {
            throw new RequestException(
                    ErrorCode.GENERAL,
                    "An entry of " + object.objectName() + " cannot be read from the disk tier, and no backup has it: "
                            + fault.getMessage());
        };
        return objects.store().shardOf(partition).scanner().scan(object.keyspace(), partition, cursor, add, refuse);
    }

    /** An object that is cleared again and again would otherwise never be walked when a cut is asked for. */
    private void walkEmpty(StoredObject object) {
        int before = open.length();
        try {
            addState(object);
            unwalked.remove(object);
        } catch (NoMemoryException leftToTheWalk) {
            rewind(before);
        }
    }

    private void addState(StoredObject object) {
        ByteBuffer effects = objects.shardOf(partition).replicator().stateOf(object, partition);
        if (!effects.hasRemaining()) {
            return;
        }
        EffectReader state = new EffectReader(objects);
        for (state.wrap(effects); state.next(); ) {
            if (object.isLasting(state.kind())) {
                about(object)
                        .state(state.kind(), state.hasKey() ? state.key() : null, state.state(), state.madeAtMillis());
            }
        }
    }

    private void add(StoredObject object, Effect effect) {
        if (effect.kind.hasValue()) {
            about(object).put(effect.key, effect.value, effect.meta);
        } else if (effect.kind != Effect.Kind.TOUCHED) {
            about(object).remove(effect.key);
        } else if (effect.old != null) {
            // The whole entry goes again, since its earlier record may have expired by the time it is restored.
            about(object).put(effect.old, effect.meta);
        }
    }

    private boolean isAhead(StoredObject object, Key key) {
        Long cursor = unwalked.get(object);
        return cursor != null && TermTable.cursorOf(key.hash(objects.store().hashSeed())) >= cursor;
    }

    private long entries() {
        if (entries < 0) {
            entries = objects.all().stream()
                    .filter(capture.selection::includes)
                    .mapToLong(object -> object.keyspace().size(partition))
                    .sum();
        }
        return entries;
    }

    @SuppressWarnings("ReferenceEquality") // Objects have no other equality.
    private RecordOutput about(StoredObject object) {
        if (named != object) {
            open.object(object.objectName(), partition);
            named = object;
        }
        return open;
    }

    private void rewind(int length) {
        open.rewind(length);
        named = null;
    }

    /** Follows each addition. An array that has grown for a large value is not kept, even if that was taken back. */
    private void settle() {
        if (open.length() >= CHUNK_BYTES || open.capacity() > 4 * CHUNK_BYTES) {
            seal();
        } else {
            charge();
        }
    }

    private void seal() {
        charge();
        if (open.length() > 0) {
            sealed.add(open);
        } else {
            capture.charge(-chargedBytes);
        }
        open = new RecordOutput();
        named = null;
        chargedBytes = 0;
    }

    private void charge() {
        if (open.capacity() != chargedBytes) {
            capture.charge(open.capacity() - chargedBytes);
            chargedBytes = open.capacity();
        }
    }
}
