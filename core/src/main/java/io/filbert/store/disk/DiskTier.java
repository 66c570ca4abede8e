package io.filbert.store.disk;

import io.filbert.store.Shard;
import io.filbert.store.alloc.Space;
import io.filbert.store.alloc.Tier;
import io.filbert.store.disk.log.Device;
import io.filbert.store.disk.log.Fetcher;
import io.filbert.store.disk.log.Log;
import io.filbert.store.record.EntryRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The lowest tier: a log on a disk, whose entries leave only their index slots in memory. Thread-safe. */
public final class DiskTier implements Tier, AutoCloseable {
    /**
     * How the tier is used.
     *
     * @param admissionControl whether an entry that may be evicted has to promise another read to be written
     * @param dailyWriteBytes above this rate, such entries are not written at all; 0 for no limit
     */
    public record Settings(long capacityBytes, boolean admissionControl, long dailyWriteBytes, boolean dictionary) {}

    private static final long RETRY_MILLIS = 1000;
    private static final long HOLD_MILLIS = 1000;

    private static final long NEED_MILLIS = 500;

    public final Log log;
    final Fetcher fetcher;
    final DiskReads reads;
    public final Settings settings;
    public final LongSupplier clock;
    public final WaitingWrite waitingWrite;

    /** One for each shard, all added while the store is built. */
    private final List<DiskEntries> shards = new ArrayList<>();

    /** Rises whenever memory was freed by writing or dropping entries. */
    public final AtomicLong progress = new AtomicLong();

    final Set<OnDisk> unreleased = ConcurrentHashMap.newKeySet();

    final LongAdder repairedEntries = new LongAdder();
    final LongAdder lostEntries = new LongAdder();

    /** See {@link #repairWith}. */
    volatile @Nullable Consumer<Damage> repairer;

    private volatile long retryAtMillis;
    private volatile String lastFailure = "";
    private volatile long neededUntilMillis;

    /** The readers' threads block on the device. */
    public DiskTier(Device device, Settings settings, Executor readers, LongSupplier clock) {
        this(new Log(device, settings.capacityBytes(), settings.dictionary()), settings, readers, clock);
    }

    public DiskTier(Log log, Settings settings, Executor readers, LongSupplier clock) {
        this.log = log;
        this.settings = settings;
        this.clock = clock;
        waitingWrite = new WaitingWrite(clock);
        fetcher = new Fetcher(log, readers, clock);
        reads = new DiskReads(fetcher);
    }

    @Override
    public String name() {
        return "disk";
    }

    @Override
    public long capacityBytes() {
        return log.capacityBytes();
    }

    @Override
    public long usableBytes(long capacityBytes) {
        return log.usableBytes(capacityBytes);
    }

    public long minCapacityBytes() {
        return log.minCapacityBytes();
    }

    @Override
    public long maxCapacityBytes() {
        return log.maxCapacityBytes();
    }

    @Override
    public long unusedBytes() {
        return log.usableBytes(log.capacityBytes()) - log.liveBytes();
    }

    @Override
    public void resize(long capacityBytes) {
        log.resize(capacityBytes);
    }

    @Override
    public boolean giveBack() {
        try {
            return log.truncate();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Stats stats() {
        return new Stats(
                log.liveBytes(),
                shards.stream().mapToLong(shard -> shard.hits).sum(),
                shards.stream().mapToLong(shard -> shard.promotions).sum(),
                0,
                log.stats().writtenBytes());
    }

    public Log.Stats logStats() {
        return log.stats();
    }

    /** Names who ends each {@link Damage}. It is called under the shard's lock. Without one, such an entry is lost. */
    public void repairWith(Consumer<Damage> newRepairer) {
        repairer = newRepairer;
    }

    /** Says that a backup has become an owner, which must not go on without an entry that another backup has. */
    public void forgetPassedOver() {
        reads.forgetPassedOver();
    }

    /** The unreadable entries that were replaced by a replica's. */
    public long repairedEntries() {
        return repairedEntries.sum();
    }

    /** Those that no replica had, each counted once. */
    public long lostEntries() {
        return lostEntries.sum();
    }

    /** Why it takes no entries now, for an error message. */
    public String trouble() {
        return !lastFailure.isEmpty()
                ? "cannot be written (" + lastFailure + ")"
                : unusedBytes() <= 0 ? "is full" : "can take none of what is in memory";
    }

    /** No read may be under way. */
    @Override
    public void close() {
        fetcher.close();
    }

    public DiskEntries open(Space records, EntryRecord record, Shard shard) {
        shards.add(new DiskEntries(this, records, record, shard));
        return shards.get(shard.number());
    }

    public void releaseForgotten() {
        long beforeMillis = clock.getAsLong() - HOLD_MILLIS;
        unreleased.forEach(fetch -> fetch.releaseIfFetchedBefore(beforeMillis));
    }

    /** Whether it is worth trying to write new entries. */
    public boolean takesEntries() {
        return unusedBytes() > 0 && log.hasFreeSegment() && !isResting();
    }

    /** It is left alone for a moment after each failure. */
    public boolean isResting() {
        return clock.getAsLong() < retryAtMillis;
    }

    public boolean isFailing() {
        return !lastFailure.isEmpty();
    }

    public void noteWrite(@Nullable IOException failure) {
        lastFailure = failure == null ? "" : String.valueOf(failure.getMessage());
        if (failure != null) {
            retryAtMillis = clock.getAsLong() + RETRY_MILLIS;
        }
    }

    public void noteNeed() {
        neededUntilMillis = clock.getAsLong() + NEED_MILLIS;
    }

    /** Whether memory has been short a moment ago. */
    public boolean wasJustNeeded() {
        return clock.getAsLong() < neededUntilMillis;
    }
}
