package io.filbert.server.structure.map.store;

import io.filbert.failure.NoMemoryException;
import io.filbert.object.ObjectShard;
import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.Sizes;
import io.filbert.server.engine.Failures;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.disk.OnDisk;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Empties one map's {@link WriteQueue} into its database, and bounds it. It fills {@link Batch}es from the partitions that this
 * member owns, has a few of them running at a time, and takes a write out of the queue only once the database has it.
 *
 * <p>The batches are confined to the stores' worker, and each {@link Tenure} is guarded by its partition's lock.
 */
final class Drain {

    static final int MAX_BATCHES = 4;

    private static final long MIN_PAUSE_MILLIS = 200;
    private static final long MAX_PAUSE_MILLIS = 10_000;
    private static final int MAX_VISITS_PER_BATCH = 8192;

    /** A queue's own partitions take at most this part of a member's memory. */
    private static final int CAPACITY_DIVISOR = 8;

    // Of the partitions that this member owns: counted at each tick, and added to in between.
    final AtomicLong queuedKeys = new AtomicLong();
    final AtomicLong queuedBytes = new AtomicLong();

    volatile long ageMillis;

    /** Whether the member is stopping, and the queue will go with it. */
    volatile boolean isLast;

    private final Backing backing;
    private final MapStores stores;
    private final @Nullable Tenure[] tenures;

    /** By partition, as of the last survey. */
    private final boolean[] due;

    private final List<Batch> batches = new CopyOnWriteArrayList<>();
    private volatile long maxBytes = Long.MAX_VALUE;
    private int nextPartition;
    private long pauseMillis;
    private long resumeMillis;

    /** After a pause, one batch at a time finds out whether the database is back. */
    private @Nullable Batch probe;

    private boolean fetching;
    private boolean continues;

    Drain(Backing backing) {
        this.backing = backing;
        stores = backing.stores;
        tenures = new Tenure[backing.engine.store().partitionCount()];
        due = new boolean[tenures.length];
    }

    static long backOff(long pauseMillis) {
        return Math.max(MIN_PAUSE_MILLIS, Math.min(2 * pauseMillis, MAX_PAUSE_MILLIS));
    }

    boolean coalesces() {
        return backing.config.writeCoalescing();
    }

    long delayMillis() {
        return TimeUnit.SECONDS.toMillis(backing.config.writeDelaySeconds());
    }

    /** Throws unless a write may join the queue. One that takes the place of another always has room. */
    void admit(boolean grows, int bytes, boolean passesBound) {
        if (isLast) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_STATE, "The cluster is stopping, and " + backing.name + " takes no more writes");
        }
        long keys = grows && !passesBound ? queuedKeys.get() : 0;
        if (keys >= stores.queueCapacity || (keys > 0 && queuedBytes.get() + bytes > maxBytes)) {
            throw new RequestException(
                    ErrorCode.REACHED_MAX_SIZE,
                    "The write-behind queue of " + backing.name + " is full on the member that owns this key, with "
                            + keys + " writes of " + Sizes.rounded(queuedBytes.get())
                            + "; its store is too slow or fails");
        }
    }

    void count(int keys, int bytes) {
        queuedKeys.addAndGet(keys);
        queuedBytes.addAndGet(bytes);
    }

    /** Says, under the lock, that a key is about to join the queue. Returns the time. */
    long noteArrival(int partition) {
        long nowMillis = backing.nowMillis();
        tenureOf(partition).noteWaiting(nowMillis);
        return nowMillis;
    }

    /** Has the entries of a partition's waiting keys checked against the queue. Called under the lock. */
    void reconcile(int partition) {
        tenureOf(partition).inherit(backing.nowMillis());
    }

    /** Makes all that has come up to then due, and returns whether the database has it. Called under the lock. */
    boolean flush(int partition, long upToMillis) {
        if (!backing.hasQueued(partition)) {
            return true;
        }
        Tenure tenure = tenureOf(partition);
        tenure.flushUpToMillis = Math.max(tenure.flushUpToMillis, upToMillis);
        long oldest = tenure.oldestMillis();
        return !tenure.inherited && oldest > upToMillis && oldest != Tenure.NOTHING;
    }

    /** Called under the lock. */
    void ownerChanged(int partition) {
        tenures[partition] = null;
    }

    /** Callable from any thread, like the next three. */
    boolean isIdle() {
        return batches.isEmpty();
    }

    boolean isCalling() {
        return batches.stream().anyMatch(batch -> !batch.ended);
    }

    boolean mayStore(Tenure tenure) {
        return stores.enter(tenure.partition, () -> isCurrent(tenure) && mayStore(tenure.partition));
    }

    void wake() {
        stores.execute(this::step);
    }

    /** The batches that are not over, and have keys of a partition. */
    List<Batch> batchesOf(int partition) {
        return batches.stream()
                .filter(batch ->
                        !batch.ended && batch.parts.stream().anyMatch(part -> part.tenure.partition == partition))
                .toList();
    }

    /** Brings the figures up to date, and finds the partitions that have work. */
    void tick(WriteQueue queue) {
        if (!queue.stirred && isIdle()) {
            return;
        }
        queue.stirred = false;
        boolean merged = queue.merged;
        if (merged) {
            queue.merged = false;
        }
        maxBytes = backing.engine.store().capacityBytes() / CAPACITY_DIVISOR;
        long nowMillis = backing.nowMillis();
        boolean hurries = hurries();
        long[] oldest = {Tenure.NOTHING};
        for (int each = 0; each < tenures.length; each++) {
            int partition = each;
            due[partition] = stores.enter(partition, () -> {
                if (queue.keyspace().size(partition) > 0) {
                    queue.stirred = true;
                }
                if (!backing.engine.objects().isOwned(partition)) {
                    return false;
                }
                Tenure tenure = tenureOf(partition);
                if (merged) {
                    tenure.inherit(nowMillis);
                }
                boolean hasWork = tenure.hasWork(queue, nowMillis, hurries);
                oldest[0] = Math.min(oldest[0], tenure.oldestMillis());
                return hasWork;
            });
        }
        ageMillis = oldest[0] == Tenure.NOTHING ? 0 : nowMillis - oldest[0];
        recount(queue);
        step();
    }

    private void recount(WriteQueue queue) {
        long keys = 0;
        long bytes = 0;
        for (int partition = 0; partition < tenures.length; partition++) {
            if (backing.engine.objects().isOwned(partition)) {
                keys += queue.keyspace().size(partition);
                bytes += queue.keyspace().bytes(partition);
            }
        }
        queuedKeys.set(keys);
        queuedBytes.set(bytes);
    }

    /** Settles one batch and fills one, and goes on after a round of I/O if there is more. */
    private void step() {
        if (fetching) {
            return;
        }
        WriteQueue queue = backing.queue();
        try {
            boolean more = settleOne(queue);
            if (batches.size() < MAX_BATCHES && backing.nowMillis() >= resumeMillis && (probe == null || probe.ended)) {
                more |= fillOne(queue);
            }
            if (more && !continues) {
                continues = true;
                stores.worker().afterIo(() -> {
                    continues = false;
                    step();
                });
            }
        } catch (OnDisk onDisk) {
            fetching = true;
            onDisk.fetch(() -> stores.execute(() -> {
                fetching = false;
                step();
                onDisk.release();
            }));
        } catch (NoMemoryException | DiskFault untilTheNextTick) {
            stores.warn(
                    "The write-behind queue of " + backing.name + " has to wait", Failures.toError(untilTheNextTick));
        }
    }

    private boolean settleOne(WriteQueue queue) {
        for (Batch batch : List.copyOf(batches)) {
            if (batch.ended && settle(queue, batch)) {
                batches.remove(batch);
                recount(queue);
                noteOutcome(batch);
                return true;
            }
        }
        return false;
    }

    /** Returns false if a partition cannot be changed just now. */
    private boolean settle(WriteQueue queue, Batch batch) {
        boolean all = true;
        for (Batch.Part part : batch.parts) {
            int partition = part.tenure.partition;
            all &= stores.enter(partition, () -> {
                if (!isCurrent(part.tenure) || part.settled == part.keys.size()) {
                    return true;
                }
                ObjectShard shard = backing.engine.objects().shardOf(partition);
                BooleanSupplier admits = () -> isLast || shard.admit(queue, partition, 0) == Outcome.APPLIED;
                return (isLast || stores.shards.serves(partition))
                        && part.tenure.settle(queue, part, backing.nowMillis(), admits);
            });
        }
        return all;
    }

    /** The whole map pauses only if nothing gets through. */
    private void noteOutcome(Batch batch) {
        RequestException failure = batch.failure;
        if (failure != null) {
            stores.warn("The store of " + backing.name + " has failed, and its writes will be tried again", failure);
        }
        if (batch.hasStoredAny) {
            pauseMillis = 0;
            resumeMillis = 0;
            probe = null;
        } else if (batch.hasNewFailure) {
            pauseMillis = backOff(pauseMillis);
            resumeMillis = backing.nowMillis() + pauseMillis;
        }
    }

    /** Returns whether some partition has more. */
    private boolean fillOne(WriteQueue queue) {
        Batch batch = new Batch(backing);
        long nowMillis = backing.nowMillis();
        boolean hurries = hurries();
        int passed = 0;
        try {
            while (passed < tenures.length && !batch.isFull() && batch.visits < MAX_VISITS_PER_BATCH) {
                int partition = nextPartition;
                due[partition] = due[partition]
                        && stores.enter(partition, () -> {
                            boolean goesOn =
                                    mayStore(partition) && tenureOf(partition).hasWork(queue, nowMillis, hurries);
                            if (goesOn) {
                                tenureOf(partition).take(queue, batch, nowMillis, hurries);
                            }
                            return goesOn && tenureOf(partition).isInRound();
                        });
                if (!due[partition]) {
                    nextPartition = (partition + 1) % tenures.length;
                    passed++;
                }
            }
        } finally {
            if (!batch.parts.isEmpty()) {
                batches.add(batch);
                probe = pauseMillis > 0 ? batch : null;
                startWhenCommitted(batch, queue.minimumMembers(true));
            }
        }
        return passed < tenures.length;
    }

    private void startWhenCommitted(Batch batch, int minimumMembers) {
        AtomicInteger awaited = new AtomicInteger(batch.parts.size());
        for (Batch.Part part : batch.parts) {
            Consumer<Boolean> then = committed -> {
                part.committed = committed;
                if (awaited.decrementAndGet() == 0) {
                    backing.runInBackground(batch);
                }
            };
            int partition = part.tenure.partition;
            stores.shards.enter(partition, () -> {
                if (isLast || !isCurrent(part.tenure) || !stores.shards.serves(partition)) {
                    then.accept(isLast);
                } else if (stores.shards.isCommitted(partition)) {
                    then.accept(true);
                } else {
                    stores.shards.awaitCommit(partition, minimumMembers, error -> then.accept(error == null));
                }
            });
        }
    }

    /** The last members of a cluster lose their leases as they stop, and nobody takes over from them. */
    private boolean mayStore(int partition) {
        boolean serves = isLast
                ? backing.engine.objects().isOwned(partition)
                : stores.shards.serves(partition)
                        && backing.engine.memberCount() >= backing.queue().minimumMembers(true);
        return serves && !stores.handovers.holds(partition, backing.name);
    }

    private boolean hurries() {
        return isLast || queuedKeys.get() > stores.queueCapacity / 2 || queuedBytes.get() > maxBytes / 2;
    }

    private boolean isCurrent(Tenure tenure) {
        return tenure.equals(tenures[tenure.partition]);
    }

    private Tenure tenureOf(int partition) {
        Tenure tenure = tenures[partition];
        if (tenure == null) {
            tenure = new Tenure(backing, partition);
            tenures[partition] = tenure;
            if (backing.hasQueued(partition)) {
                tenure.inherit(backing.nowMillis());
            }
        }
        return tenure;
    }
}
