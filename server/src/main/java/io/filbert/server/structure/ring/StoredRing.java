package io.filbert.server.structure.ring;

import io.filbert.object.EffectFormat;
import io.filbert.object.EffectReader;
import io.filbert.object.EffectWriter;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.object.Reservation;
import io.filbert.object.WaitQueue;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.server.structure.shared.ItemKey;
import io.filbert.server.structure.shared.NumberedObject;
import io.filbert.store.Shard;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One ringbuffer on this member. Its next sequence follows from its last item. Before that item is removed, the sequence is
 * noted as state, so that an empty ringbuffer does not start again from 0.
 *
 * <pre>
 * END: | next sequence: 8 |        little-endian
 * </pre>
 */
final class StoredRing extends NumberedObject {
    private static final int END = EffectFormat.FIRST_STATE_KIND;
    private static final byte[] NO_KEY = {};

    volatile int capacity;

    /** 0 for forever. */
    volatile long ttlMillis;

    /** For the items that were added while there was no time-to-live. */
    volatile long fallbackDeadline;

    private final ObjectStore objects;

    // By partition, under its lock.
    private final Map<Integer, Long> notedEnds = new ConcurrentHashMap<>(2);
    private final Map<Integer, WaitQueue> readers = new ConcurrentHashMap<>(2);

    private record Place(@Nullable UUID client) {}

    StoredRing(ObjectStore objects, Function<Shard, ItemKey> keys, Identity identity, BlockSettings settings) {
        super(identity, settings, keys);
        this.objects = objects;
        follow(settings);
    }

    void follow(BlockSettings settings) {
        long newTtlMillis = TimeUnit.SECONDS.toMillis(settings.block().get(RingStructure.TTL_SECONDS));
        if (newTtlMillis != ttlMillis) {
            fallbackDeadline = objects.nowMillis() + newTtlMillis;
            ttlMillis = newTtlMillis;
        }
        capacity = settings.block().get(RingStructure.CAPACITY);
    }

    /** The sequence that the next item gets. */
    long end(int partition) {
        return Math.max(
                notedEnds.getOrDefault(partition, 0L), numbers(partition).last() + 1);
    }

    /** Notes that no new item gets a lower sequence, with its effect. The change has been admitted. */
    void noteEnd(int partition, long end) {
        Reservation reserved = objects.shardOf(partition).reserveState(this, partition, END, null, () -> encode(end));
        notedEnds.put(partition, end);
        reserved.end(true);
    }

    /** As {@link Blocking#await}, for a read whose thread is the sequence that it waits for. */
    boolean await(Request request, long patienceMillis, WaitQueue.Signal signal) {
        int partition = request.partition;
        if (request.thread != end(partition)) {
            signal.answer(true);
            return true;
        }
        boolean joined = readers.computeIfAbsent(
                        partition,
                        unused -> objects.shardOf(partition).waitQueues().newQueue(partition, () -> call(partition, 0)))
                .join(new Place(request.client), patienceMillis, signal);
        call(partition, 0);
        return joined;
    }

    /** Reading takes nothing away, so all are called. */
    void callReaders(int partition) {
        call(partition, Long.MAX_VALUE);
    }

    @Override
    public boolean removesItsExpired() {
        return true;
    }

    @Override
    protected long clear(Shard shard, int partition) {
        callReaders(partition);
        return super.clear(shard, partition);
    }

    @Override
    protected void copyState(int partition, EffectWriter out) {
        Long end = notedEnds.get(partition);
        if (end != null) {
            out.addState(this, END, NO_KEY, encode(end));
        }
    }

    @Override
    protected boolean applyState(int partition, EffectReader effect) {
        long end = decode(effect);
        if (end == 0) {
            notedEnds.remove(partition);
        } else {
            notedEnds.put(partition, end);
        }
        return true;
    }

    /** The other side's items may all have expired, but its readers still know their sequences. */
    @Override
    protected Outcome mergeState(int partition, EffectReader effect) {
        long end = decode(effect);
        if (end <= end(partition)) {
            return Outcome.APPLIED;
        }
        Outcome admission = objects.shardOf(partition).admitState(this, partition);
        if (admission == Outcome.APPLIED) {
            noteEnd(partition, end);
            callReaders(partition);
        }
        return admission;
    }

    @Override
    protected void dropState(int partition) {
        notedEnds.remove(partition);
    }

    @Override
    protected void undoState(int partition, EffectWriter out) {
        if (notedEnds.containsKey(partition)) {
            out.addState(this, END, NO_KEY, encode(0));
        }
    }

    /** Readers of a ringbuffer that nobody has written to yet must be found by the first add. */
    @Override
    protected boolean hasSharedState() {
        return !readers.isEmpty() || !notedEnds.isEmpty();
    }

    private void call(int partition, long count) {
        WaitQueue waiting = readers.get(partition);
        if (waiting != null) {
            waiting.callFirst(count);
            if (waiting.isEmpty()) {
                readers.remove(partition);
            }
        }
    }

    private static byte[] encode(long end) {
        byte[] state = new byte[Long.BYTES];
        HeapMessageWriter.littleEndian(state).putLong(0, end);
        return state;
    }

    private static long decode(EffectReader effect) {
        ByteBuffer state = effect.state();
        if (effect.kind() != END || state.remaining() != Long.BYTES || state.getLong(0) < 0) {
            throw new IllegalArgumentException("Unknown effect " + effect.kind());
        }
        return state.getLong(0);
    }
}
