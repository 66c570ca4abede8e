package io.filbert.server.backup.member;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.failure.NoMemoryException;
import io.filbert.object.Effect;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.object.Watcher;
import io.filbert.server.backup.format.Mark;
import io.filbert.server.backup.format.Order;
import io.filbert.server.backup.format.Selection;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.ShardAccess;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One backup on this member. It watches the shards, and has a {@link Tap} for each owned partition that it has come to.
 *
 * <p>The cut comes last. When all members have walked, the command has each {@link #hold} its writes, and once all have
 * answered, {@link #release} them. If no partition has changed or moved between the two, there was an instant at which all
 * were at their marks. That takes two round trips, whatever the size of the data. A cut at the beginning, with copy on
 * write, was turned down: it has to remember every key that has changed, and to keep what a clear has freed.
 *
 * <p>Changes wait on the Java heap until the command fetches them. From half of their bound on, writers are slowed. At the
 * bound, a partition that changes drops its stream and is walked again, so no write ever depends on the command.
 */
final class Capture implements Watcher {
    private static final long MAX_BACKLOG_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 16, 256 << 20);
    private static final long MAX_HOLD_NANOS = MILLISECONDS.toNanos(50);

    /** Slowed writers wait and go for this long in turn. Those that wait try again at every tick, which is shorter. */
    private static final long TURN_NANOS = MILLISECONDS.toNanos(30);

    /** Slowing writers is of no use to a command that has not read for so long. */
    private static final long STALL_NANOS = SECONDS.toNanos(1);

    final UUID id;
    final Selection selection;

    /** The streams that were dropped for want of room. */
    final AtomicInteger overflows = new AtomicInteger();

    volatile long lastReadNanos;

    // Where the next harvest begins. They are only hints.
    volatile int nextToWalk;
    volatile int nextToTake;

    private final ObjectStore objects;
    private final LongSupplier nanoClock;

    /** By partition, each under its lock. */
    private final @Nullable Tap[] taps;

    private final AtomicLong backlogBytes = new AtomicLong();

    /** The most that was added at once. It is allowed on top of the bound, so that a value of any size gets through. */
    private final AtomicLong largestBytes = new AtomicLong();

    private volatile boolean ended;
    private volatile long heldAtNanos;
    private final AtomicLong longestHoldNanos = new AtomicLong();

    Capture(Engine engine, UUID id, Selection selection) {
        this.id = id;
        this.selection = selection;
        objects = engine.objects();
        nanoClock = engine::nanoTime;
        lastReadNanos = engine.nanoTime();
        heldAtNanos = lastReadNanos;
        taps = new Tap[engine.store().partitionCount()];
    }

    void begin(ShardAccess shards) {
        watchWith(shards, this);
    }

    void end(ShardAccess shards) {
        ended = true;
        watchWith(shards, null);
        for (int partition = 0; partition < taps.length; partition++) {
            int each = partition;
            shards.enter(partition, () -> drop(each));
        }
    }

    boolean hasEnded() {
        return ended;
    }

    void hold(ShardAccess shards, int attempt) {
        heldAtNanos = nanoClock.getAsLong();
        long untilNanos = heldAtNanos + MAX_HOLD_NANOS;
        forEachTap(shards, (tap, partition) -> {
            if (shards.serves(partition)) {
                tap.hold(attempt, untilNanos);
            }
        });
    }

    /** A member that serves a partition now, and has owned it since the hold, knows that no other has changed it. */
    List<Mark> release(ShardAccess shards, int attempt) {
        List<Mark> marks = new ArrayList<>();
        forEachTap(shards, (tap, partition) -> {
            Mark mark = tap.release(attempt);
            if (mark != null && shards.serves(partition)) {
                marks.add(mark);
            }
        });
        if (attempt != Order.REHEARSAL) {
            longestHoldNanos.accumulateAndGet(Math.min(nanoClock.getAsLong() - heldAtNanos, MAX_HOLD_NANOS), Math::max);
        }
        return marks;
    }

    long longestHoldMillis() {
        return NANOSECONDS.toMillis(longestHoldNanos.get() + MILLISECONDS.toNanos(1) - 1);
    }

    void dropStreams(ShardAccess shards, Set<Long> streams) {
        forEachTap(shards, (tap, partition) -> {
            if (streams.contains(tap.stream)) {
                drop(partition);
            }
        });
    }

    /** Called under the partition's lock, like the next. */
    @Nullable
    Tap tapOf(int partition) {
        return taps[partition];
    }

    /** Begins a stream unless there is one. The partition has to be served here. */
    @Nullable
    Tap openTap(int partition) {
        if (taps[partition] == null && !ended) {
            taps[partition] = new Tap(this, objects, partition);
        }
        return taps[partition];
    }

    long backlogBytes() {
        return backlogBytes.get();
    }

    boolean isBehind() {
        return backlogBytes.get() - largestBytes.get() > MAX_BACKLOG_BYTES / 2;
    }

    void charge(long bytes) {
        backlogBytes.addAndGet(bytes);
        if (bytes > largestBytes.get()) {
            largestBytes.accumulateAndGet(bytes, Math::max);
        }
    }

    @Override
    public Outcome admit(StoredObject object, int partition, int bytes) {
        Tap tap = taps[partition];
        boolean waits = tap != null && (tap.isHeld(nanoClock) || slowsWriters()) && selection.includes(object);
        return waits ? Outcome.NOT_READY : Outcome.APPLIED;
    }

    @Override
    public boolean wants(StoredObject object, int partition) {
        return taps[partition] != null && selection.includes(object);
    }

    @Override
    public Reservation reserve(StoredObject object, Effect effect) {
        Tap tap = taps[effect.partition];
        if (tap == null || !selection.includes(object)) {
            return Reservation.NONE;
        }
        try {
            if (backlogBytes.get() - largestBytes.get() <= MAX_BACKLOG_BYTES) {
                return tap.reserve(object, effect);
            }
        } catch (NoMemoryException noRoom) {
            // The write matters more than the backup.
        }
        overflows.incrementAndGet();
        drop(effect.partition);
        return Reservation.NONE;
    }

    @Override
    public void outdated(StoredObject object, int partition) {
        if (wants(object, partition)) {
            requireNonNull(taps[partition]).walkAgain(object);
        }
    }

    @Override
    public void ownerChanged(int partition) {
        drop(partition);
    }

    private boolean slowsWriters() {
        if (!isBehind()) {
            return false;
        }
        long nowNanos = nanoClock.getAsLong();
        return nowNanos - lastReadNanos < STALL_NANOS && isTurnToWait(nowNanos, heldAtNanos);
    }

    /** Writers get a whole turn after a hold, or it could join the turns on both its sides into one long wait. */
    static boolean isTurnToWait(long nowNanos, long heldAtNanos) {
        return nowNanos - heldAtNanos >= MAX_HOLD_NANOS + TURN_NANOS
                && Math.floorMod(nowNanos, 2 * TURN_NANOS) < TURN_NANOS;
    }

    private void drop(int partition) {
        Tap tap = taps[partition];
        if (tap != null) {
            tap.discard();
            taps[partition] = null;
        }
    }

    private void forEachTap(ShardAccess shards, ObjIntConsumer<Tap> action) {
        for (int partition = 0; partition < taps.length; partition++) {
            int each = partition;
            shards.enter(partition, () -> {
                Tap tap = taps[each];
                if (tap != null) {
                    action.accept(tap, each);
                }
            });
        }
    }

    private void watchWith(ShardAccess shards, @Nullable Watcher watcher) {
        objects.store()
                .shards()
                .forEach(shard -> shards.enter(shard, () -> {
                    objects.shardOf(shard).watchWith(watcher);
                    return true;
                }));
    }
}
