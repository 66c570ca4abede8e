package io.filbert.persistence;

import static java.util.Objects.requireNonNull;

import io.filbert.cluster.port.ReplicaMark;
import io.filbert.cluster.port.Storage;
import io.filbert.object.EffectConsumer;
import io.filbert.object.ObjectStore;
import io.filbert.persistence.log.Log;
import io.filbert.store.Store;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Logs what happens to a member's stored objects, and tells the cluster when that is safe.
 *
 * <p>Changes gather in one {@link Lane} for each shard, so no worker waits for the disk or for another shard. The
 * {@link BatchWriter} takes them from there. A partition's ticket is the number of its lane's section.
 *
 * <p>It has four steps, each of which is for one thread at a time and holds no lock when it is called: {@link #write},
 * {@link #sync}, {@link #compact} and {@link #writeState}. They begin once a {@link Replay} has ended. A step that throws
 * an exception has left the disk in an unknown state, and the member has to stop.
 */
public final class Journal implements Storage {
    /**
     * What a journal is given.
     *
     * @param directory for messages
     * @param laneBytes the size of each of a lane's two buffers
     * @param segmentBytes as the log has them
     * @param timeOfDay milliseconds since 1970, by which downtime is measured
     * @param nanoClock monotonic
     */
    public record Settings(
            String directory, int laneBytes, int segmentBytes, LongSupplier timeOfDay, LongSupplier nanoClock) {}

    /** Each has work. It is told from any thread, maybe under a lock, and must only wake whoever takes that step. */
    public enum Step {
        WRITE,
        SYNC,
        COMPACT,
        WRITE_STATE
    }

    /** Hears how the steps get on. */
    public interface Listener {
        /** Called under the partition's lock, when a ticket is done. */
        default void onStored(int partition) {}

        /** Follows those of one batch, without a lock. */
        default void endOfStored() {}

        /** Says, without a lock, that what {@link #hasRoom} has turned away is worth another try. */
        default void onRoom() {}

        default void onSynced(long elapsedNanos) {}
    }

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record State(byte[] bytes, Runnable done) {}

    final Log log;
    final Settings settings;
    final PartitionLog[] partitions;
    final BatchWriter writer;
    final LogSpace space;
    final Compactor compactor;
    final JournalFeed feed = new JournalFeed(this);
    final AtomicLong arrayBytes = new AtomicLong();

    private final Consumer<Step> wake;
    private final AtomicReference<@Nullable State> unsavedState = new AtomicReference<>();
    private @Nullable ObjectStore objects;
    private volatile boolean roomAwaited;

    public Journal(Log log, Store store, Settings settings, Consumer<Step> wake) {
        this.log = log;
        this.settings = settings;
        this.wake = wake;
        partitions = new PartitionLog[store.partitionCount()];
        Supplier<Section> sections =
                () -> new Section(settings.laneBytes, partitions.length, arrayBytes, settings.timeOfDay);
        List<Lane> lanes = store.shards().stream()
                .map(shard -> new Lane(shard, partitions, sections, () -> wake.accept(Step.WRITE)))
                .toList();
        Arrays.setAll(
                partitions,
                id -> new PartitionLog(id, lanes.get(store.shardOf(id).number())));
        writer = new BatchWriter(log, settings, lanes, partitions, wake);
        space = new LogSpace(log, settings, partitions.length, lanes.size());
        compactor = new Compactor(this, space, () -> wake.accept(Step.COMPACT));
    }

    /** Where the owners' effects go, after they have gone to the backups and so have their positions. */
    public EffectConsumer feed() {
        return feed;
    }

    /** Called once, before there is an object. */
    public void attach(ObjectStore memberObjects) {
        objects = memberObjects;
        memberObjects.recordWith(feed);
    }

    public void listen(Listener newListener) {
        writer.listener = newListener;
    }

    // Under a partition's lock.

    @Override
    public String directory() {
        return settings.directory;
    }

    @Override
    public long ticket(int partition) {
        return partitions[partition].ticket;
    }

    @Override
    public boolean isDone(int partition, long ticket) {
        return ticket <= partitions[partition].doneTicket;
    }

    @Override
    public void requireSync(int partition) {
        partitions[partition].lane.issueTicket(partitions[partition], true);
    }

    @Override
    public void setPosition(int partition, long position) {
        partitions[partition].nextPosition = position;
    }

    @Override
    public void mark(int partition, ReplicaMark mark) {
        PartitionLog marked = partitions[partition];
        marked.setMark(mark);
        marked.survivedCrash = false;
        marked.damage = marked.isSuspect() ? marked.damage : null;
        marked.lane.open.addMark(RecordFormat.MARK, partition, mark, marked.damage);
        marked.lane.issueTicket(marked, false);
    }

    /**
     * Whether the partition's lane takes a change now. If not, {@link Listener#onRoom} follows.
     *
     * @param bytes what it stores; 0 for a removal
     */
    public boolean hasRoom(int partition, int bytes) {
        int laneBytes = settings.laneBytes;
        int usedBytes = partitions[partition].lane.open.recordBytes();
        boolean hasRoom = usedBytes < laneBytes - laneBytes / 4
                && (bytes < laneBytes - usedBytes || arrayBytes.get() < laneBytes)
                && !space.holdsWritersBack();
        if (!hasRoom) {
            roomAwaited = true;
            wake.accept(space.holdsWritersBack() ? Step.COMPACT : Step.WRITE);
        }
        return hasRoom;
    }

    /** Whether the disk takes another member's effects. A full one keeps its last bytes as it does from an owner's. */
    public boolean hasDiskFor(int partition, ByteBuffer effects) {
        return feed.hasDiskFor(partition, effects);
    }

    // On any thread.

    @Override
    public void saveState(byte[] state, Runnable done) {
        if (!unsavedState.compareAndSet(null, new State(state, done))) {
            throw new IllegalStateException("The last state has not been saved yet");
        }
        wake.accept(Step.WRITE_STATE);
    }

    /** By how much the stored objects may still grow. At 0 the disk counts as full. */
    public long freeBytes() {
        return space.freeBytes;
    }

    /** About what a copy of all partitions takes in the log. */
    public long liveBytes() {
        return space.liveBytes;
    }

    /** The partitions that compaction has copied. */
    public long compactions() {
        return compactor.copies.get();
    }

    public long compactedBytes() {
        return compactor.allBytes.get();
    }

    /** Whether compaction has to keep up with writers, or with a disk that is filling. Otherwise it can take its time. */
    public boolean hurries() {
        return space.hurries();
    }

    // The steps.

    /** Writes one batch. Returns the bytes of its records, or -1 if there was none or the disk has no room for it. */
    public long write() {
        long bytes = writer.write();
        tellOfRoom();
        return bytes;
    }

    /** Syncs what has been written, and asks the file system for its room. It is due at least once a second. */
    public void sync() {
        writer.sync();
        log.regainReserve();
        for (PartitionLog partition : partitions) {
            if (partition.lacksTouches && log.keepsReserve()) {
                partition.lacksTouches = false;
                compactor.rewrite(partition.id);
            }
        }
    }

    /**
     * Copies a chunk of a partition if that is due. Returns true if there is more to do at once. It also decides whether
     * writers go on, so it is due every few milliseconds while they are at work.
     */
    public boolean compact() {
        boolean busy = compactor.step();
        tellOfRoom();
        return busy;
    }

    /** Saves the cluster's state, and returns false if there was no new one. */
    public boolean writeState() {
        State state = unsavedState.get();
        if (state != null) {
            log.saveState(state.bytes);
            unsavedState.set(null);
            state.done.run();
        }
        return state != null;
    }

    /**
     * Writes all that is left, once nothing changes the store and no other thread takes steps. Returns whether the log
     * now ends with a clean stop.
     *
     * @param pause lets the disk tier work for a moment
     */
    public boolean stop(Runnable pause) {
        writeState();
        boolean clean =
                flush(pause, () -> {}) && Arrays.stream(partitions).noneMatch(partition -> partition.survivedCrash);
        clean = clean && writer.appendEmpty(RecordFormat.STOP);
        writer.sync();
        return clean;
    }

    /** Follows a clean {@link #stop}. */
    public LogEnd end() {
        return new LogEnd(log.directoryId(), log.end(), space.bases());
    }

    /** Likewise. Unlike the log's marks, their positions count the changes to objects that are not stored. */
    public List<ReplicaMark> marksOfMemory() {
        return Arrays.stream(partitions)
                .map(partition -> partition.isSuspect()
                        ? partition.mark
                        : new ReplicaMark(partition.mark.epoch(), partition.nextPosition, partition.mark.index()))
                .toList();
    }

    ObjectStore objects() {
        return requireNonNull(objects);
    }

    /** Takes all steps until the outdated partitions are copied and the lanes are empty. Returns false if that fails. */
    boolean flush(Runnable pause, Runnable beforeStep) {
        while (true) {
            beforeStep.run();
            boolean copying = compactor.hasRewrites() && !compactor.isStuck();
            boolean copied = copying && compactor.step();
            boolean wrote = write() >= 0;
            if (!wrote && (writer.isBlocked() || !copying)) {
                return !writer.isBlocked() && !compactor.hasRewrites();
            }
            if (writer.syncWouldFree()) {
                writer.sync();
            }
            if (!copied && !wrote) {
                pause.run();
            }
        }
    }

    private void tellOfRoom() {
        if (roomAwaited && !space.holdsWritersBack()) {
            roomAwaited = false;
            writer.listener.onRoom();
        }
    }
}
