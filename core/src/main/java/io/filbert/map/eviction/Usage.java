package io.filbert.map.eviction;

import io.filbert.map.GridMap;
import io.filbert.store.record.SlotWords;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One map's eviction policy: what the 20 usage bits of an entry mean, and which entry should go first. Thread-safe.
 *
 * <p>Time is a clock of the map's own, which goes a fixed number of ticks while as many entries are stamped as the map
 * has. So few bits serve any size and any rate. A stamp that the clock has lapped can make an old entry look new for a
 * moment, which only puts its eviction off.
 */
public abstract class Usage {
    private static final int FRACTION_BITS = 32;

    private final AtomicInteger ticks = new AtomicInteger();
    private final int ticksPerTurnover;

    /** How far one stamp moves the clock. Any recent value will do. */
    private volatile long step;

    Usage(int ticksPerTurnover) {
        this.ticksPerTurnover = ticksPerTurnover;
        step = 1L << FRACTION_BITS;
    }

    public static Usage of(GridMap map, EvictionHistory history) {
        return switch (map.settings().eviction().policy()) {
            case LRU -> new Lru();
            case LFU -> new Lfu();
            case TINY_LFU -> new TinyLfu(map, history);
            case RANDOM, NONE -> new Random();
        };
    }

    /** The usage of a new entry. The counters are those of the shard whose lock is held. */
    public abstract int added(long keyHash, GridMap.Counters counters);

    /** The usage of an entry after a read or an update. */
    public abstract int used(int usage, GridMap.Counters counters);

    /** The usage of an entry that comes from another member. */
    public abstract int adopted();

    /** The higher, the sooner the entry goes. {@code now} was read under the entry's lock, so no stamp is later. */
    abstract int rank(int usage, int now);

    /** How many entries are looked at for each that is evicted. */
    int samplesPerVictim() {
        return 32;
    }

    public boolean needsBits() {
        return true;
    }

    public void evicted(long keyHash, int usage) {}

    /** Goes on from the time at which an earlier process stopped. */
    public final void resumeAt(int time) {
        ticks.set(time);
    }

    public final int now() {
        return ticks.get();
    }

    /** Keeps the clock's pace in step with the map's size. */
    public final void resize(long entries) {
        long wanted = ((long) ticksPerTurnover << FRACTION_BITS) / Math.max(entries, ticksPerTurnover);
        if (Math.abs(wanted - step) > wanted / 32) {
            step = wanted;
        }
    }

    /** Counts one stamp and returns the time. Shards save up fractions of a tick, so the clock is seldom written. */
    final int advance(GridMap.Counters counters) {
        counters.tickFraction += step;
        if (counters.tickFraction >>> FRACTION_BITS == 0) {
            return now();
        }
        counters.tickFraction -= 1L << FRACTION_BITS;
        return ticks.incrementAndGet();
    }

    /** All the bits are the time of the last use. */
    private static final class Lru extends Usage {
        Lru() {
            super(1024);
        }

        @Override
        public int added(long keyHash, GridMap.Counters counters) {
            return advance(counters) & SlotWords.MAX_COUNT;
        }

        @Override
        public int used(int usage, GridMap.Counters counters) {
            return usage == adopted() ? usage : advance(counters) & SlotWords.MAX_COUNT;
        }

        @Override
        public int adopted() {
            return now() & SlotWords.MAX_COUNT;
        }

        @Override
        int rank(int usage, int now) {
            return (now - usage) & SlotWords.MAX_COUNT;
        }
    }

    /** {@code | uses: 10 | last use: 10 |}. As in Hazelcast, uses never fade. */
    private static final class Lfu extends Usage {
        private static final int BITS = 10;
        private static final int MASK = (1 << BITS) - 1;

        Lfu() {
            super(64);
        }

        @Override
        public int added(long keyHash, GridMap.Counters counters) {
            return advance(counters) & MASK;
        }

        @Override
        public int used(int usage, GridMap.Counters counters) {
            return Math.min((usage >>> BITS) + 1, MASK) << BITS | adopted();
        }

        @Override
        public int adopted() {
            return now() & MASK;
        }

        @Override
        int rank(int usage, int now) {
            return (MASK - (usage >>> BITS)) << BITS | ((now - usage) & MASK);
        }
    }

    /** Keeps nothing, so its entries need no wide slots. */
    private static final class Random extends Usage {
        /** Threads race for it, which only adds to the chance. One thread alone repeats its run. */
        private final SplittableRandom random = new SplittableRandom(0);

        Random() {
            super(1);
        }

        @Override
        public int added(long keyHash, GridMap.Counters counters) {
            return 0;
        }

        @Override
        public int used(int usage, GridMap.Counters counters) {
            return 0;
        }

        @Override
        public int adopted() {
            return 0;
        }

        @Override
        int rank(int usage, int now) {
            return random.nextInt(Integer.MAX_VALUE);
        }

        @Override
        int samplesPerVictim() {
            return 8;
        }

        @Override
        public boolean needsBits() {
            return false;
        }
    }
}
