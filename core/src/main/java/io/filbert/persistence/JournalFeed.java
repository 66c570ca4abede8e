package io.filbert.persistence;

import static java.util.Objects.requireNonNull;

import io.filbert.failure.NoMemoryException;
import io.filbert.object.Effect;
import io.filbert.object.EffectConsumer;
import io.filbert.object.EffectFormat;
import io.filbert.object.EffectGroup;
import io.filbert.object.EffectReader;
import io.filbert.object.Lifetimes;
import io.filbert.object.Outcome;
import io.filbert.object.Recorder;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.Key;
import io.filbert.store.record.SlotWords;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Puts the changes of stored objects into the lanes, on owners and backups alike. Called under the partition's lock. */
final class JournalFeed implements EffectConsumer, Recorder {
    /** What takes no admission is refused, unmade, once so much waits in arrays. It keeps a frame below its limit too. */
    private static final long MAX_ARRAY_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 4, 512 << 20);

    private final Journal journal;

    JournalFeed(Journal journal) {
        this.journal = journal;
    }

    @Override
    public String directory() {
        return journal.settings.directory();
    }

    @Override
    public Outcome admit(StoredObject object, int partition, int bytes) {
        if (!object.isRecorded(partition)) {
            return Outcome.APPLIED;
        }
        if (bytes == 0 ? !takesRemovals() : bytes > journal.freeBytes()) {
            return Outcome.DISK_FULL;
        }
        return journal.hasRoom(partition, bytes) ? Outcome.APPLIED : Outcome.NOT_READY;
    }

    @Override
    public Outcome admitClear(StoredObject object, int partition) {
        if (!object.isRecorded(partition)) {
            return Outcome.APPLIED;
        }
        if (!journal.space.takesClears()) {
            return Outcome.DISK_FULL;
        }
        return journal.hasRoom(partition, 0) ? Outcome.APPLIED : Outcome.NOT_READY;
    }

    @Override
    public boolean takesRemovals() {
        return journal.space.takesRemovals();
    }

    /** As {@link Journal#hasDiskFor}. */
    boolean hasDiskFor(int partition, ByteBuffer effects) {
        if (takesRemovals()) {
            return true;
        }
        EffectReader reader = new EffectReader(journal.objects());
        for (reader.wrap(effects.duplicate()); reader.next(); ) {
            int kind = kindOf(reader.kind());
            boolean isClear = kind == RecordFormat.CLEAR || kind == RecordFormat.DESTROY;
            boolean fits = kind == RecordFormat.TOUCH || (isClear && journal.space.takesClears());
            if (!fits && reader.object().isRecorded(partition)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public boolean wants(StoredObject object, int partition) {
        return object.isRecorded(partition);
    }

    @Override
    public Reservation reserve(StoredObject object, Effect effect) {
        int partition = effect.partition;
        int kind = kindOf(effect.kind);
        if (!object.isRecorded(partition) || leavesOut(kind, partition)) {
            return Reservation.NONE;
        }
        Lane lane = laneWithRoom(partition);
        if (kind == RecordFormat.STATE) {
            Effect.State state = requireNonNull(effect.state);
            addState(lane.open, object, partition, state.kind(), state.key(), ByteBuffer.wrap(state.bytes()));
        } else {
            boolean isPut = kind == RecordFormat.PUT;
            EntryMeta meta = isPut || kind == RecordFormat.TOUCH ? effect.meta : EntryMeta.NONE;
            add(
                    lane.open,
                    kind | RecordFormat.IN_STEP,
                    partition,
                    object,
                    isPut ? effect.version : 0,
                    meta,
                    effect.kind.hasKey() ? effect.key : null,
                    isPut ? effect.value : null);
        }
        EffectGroup group = effect.group();
        if (group != null) {
            // It gets its position only when it goes to the backups.
            PartitionLog log = journal.partitions[partition];
            Reservation positioning = () -> group.afterwards(() -> log.position = log.nextPosition);
            return lane.reserved(object, partition, kind).and(positioning);
        }
        return lane.reserved(object, partition, kind);
    }

    @Override
    public Reservation reserve(StoredObject object, int partition, EffectReader effect, boolean inStep) {
        int kind = kindOf(effect.kind());
        if (leavesOut(kind, partition)) {
            return Reservation.NONE;
        }
        Lane lane = laneWithRoom(partition);
        if (kind == RecordFormat.STATE) {
            addState(lane.open, object, partition, effect);
        } else {
            add(
                    lane.open,
                    inStep ? kind | RecordFormat.IN_STEP : kind,
                    partition,
                    object,
                    effect.version,
                    effect.meta,
                    effect.hasKey() ? effect.key() : null,
                    kind == RecordFormat.PUT ? effect.value : null);
        }
        return lane.reserved(object, partition, kind);
    }

    @Override
    public void dropped(StoredObject object, int partition) {
        PartitionLog log = journal.partitions[partition];
        add(log.lane.open, RecordFormat.DROP, partition, object, 0, EntryMeta.NONE, null, null);
        log.lane.issueTicket(log, true);
    }

    @Override
    public void outdated(int partition) {
        journal.partitions[partition].outdated = true;
        journal.compactor.rewrite(partition);
    }

    @Override
    public boolean isOutdated(int partition) {
        return journal.partitions[partition].outdated;
    }

    @Override
    public void removed(StoredObject object, Key key) {
        Lane lane = laneWithRoom(key.partition());
        add(lane.open, RecordFormat.REMOVE, key.partition(), object, 0, EntryMeta.NONE, key, null);
        lane.reserved(object, key.partition(), RecordFormat.REMOVE).end(true);
    }

    void addState(Section section, StoredObject object, int partition, EffectReader effect) {
        addState(section, object, partition, effect.kind(), effect.hasKey() ? effect.key() : null, effect.state());
    }

    private void addState(
            Section section, StoredObject object, int partition, int stateKind, @Nullable Key key, ByteBuffer state) {
        int keyBytes = key == null ? 0 : key.length();
        section.addEffect(
                RecordFormat.STATE,
                partition,
                object,
                stateKind,
                EntryMeta.NONE,
                SlotWords.NEVER,
                journal.objects(),
                keyBytes,
                state.remaining());
        if (key != null) {
            key.copyTo(section.tail, section.keyAt);
        }
        section.tail.put(section.keyAt + keyBytes, state, state.position(), state.remaining());
    }

    private void add(
            Section section,
            int kind,
            int partition,
            StoredObject object,
            long version,
            EntryMeta meta,
            @Nullable Key key,
            @Nullable Value value) {
        int keyBytes = key == null ? 0 : key.length();
        section.addEffect(
                kind,
                partition,
                object,
                version,
                meta,
                Lifetimes.deadlineForDisk(meta),
                journal.objects(),
                keyBytes,
                value == null ? 0 : value.length());
        if (key != null) {
            key.copyTo(section.tail, section.keyAt);
        }
        if (value != null) {
            value.copyTo(section.tail, section.keyAt + keyBytes);
        }
    }

    /** Reads cannot be refused, and would use up the room that is kept for removals. A later copy makes up for them. */
    private boolean leavesOut(int kind, int partition) {
        if (kind != RecordFormat.TOUCH || journal.log.keepsReserve()) {
            return false;
        }
        journal.partitions[partition].lacksTouches = true;
        return true;
    }

    private Lane laneWithRoom(int partition) {
        if (journal.arrayBytes.get() > MAX_ARRAY_BYTES) {
            throw new NoMemoryException("Too many changes wait for the disk of " + journal.settings.directory());
        }
        return journal.partitions[partition].lane;
    }

    private static int kindOf(Effect.Kind kind) {
        return switch (kind) {
            case ADDED, UPDATED, MERGED, LOADED, FETCHED, RETIMED -> RecordFormat.PUT;
            case REMOVED, EVICTED, EXPIRED, DROPPED -> RecordFormat.REMOVE;
            case TOUCHED -> RecordFormat.TOUCH;
            case CLEARED, EVICTED_ALL -> RecordFormat.CLEAR;
            case DESTROYED -> RecordFormat.DESTROY;
            case STATE -> RecordFormat.STATE;
        };
    }

    private static int kindOf(int effectKind) {
        return switch (effectKind) {
            case EffectFormat.PUT -> RecordFormat.PUT;
            case EffectFormat.REMOVE -> RecordFormat.REMOVE;
            case EffectFormat.TOUCH -> RecordFormat.TOUCH;
            case EffectFormat.CLEAR -> RecordFormat.CLEAR;
            case EffectFormat.DESTROY -> RecordFormat.DESTROY;
            default -> RecordFormat.STATE;
        };
    }
}
