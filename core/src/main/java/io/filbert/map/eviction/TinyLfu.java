package io.filbert.map.eviction;

import io.filbert.map.GridMap;

/**
 * W-TinyLFU (Einziger, Friedman and Manes, 2017) without its queues: the order that they would give is a rank.
 *
 * <pre>
 * usage: | frequency: 4 | proven: 1 | last use: 15 |
 * </pre>
 *
 * Entries used within the <i>window</i> go last. Of the others the least frequent goes first, and a newcomer has to be
 * clearly more frequent than a <i>proven</i> entry, one that was used while here, to outstay it. That is the admission
 * filter. Frequencies halve every epoch, which is worked out from the stamp whenever one is read. An evicted entry's
 * usage goes to the {@link EvictionHistory}, so reads touch no shared sketch.
 */
final class TinyLfu extends Usage {
    /** Only new entries move the clock, so frequencies fade quickly just when the map misses much. */
    private static final int TICKS_PER_TURNOVER = 128;

    private static final int EPOCH_SHIFT = 10;
    private static final int BONUS = 3;
    private static final int STAMP_BITS = 15;
    private static final int STAMP_MASK = (1 << STAMP_BITS) - 1;
    private static final int PROVEN = 1 << STAMP_BITS;
    private static final int FREQUENCY_SHIFT = STAMP_BITS + 1;
    private static final int MAX_FREQUENCY = 15;
    private static final int MAX_WORTH = 2 * MAX_FREQUENCY + 3;

    private final GridMap map;
    private final EvictionHistory history;
    private final WindowClimber window = new WindowClimber(TICKS_PER_TURNOVER);

    /** The time of the last look at the hit ratio. Only a hint, so races do no harm. */
    private int climbedAt;

    /** Keys that came back within a turnover of their last use. A hint too. */
    private int nearMisses;

    TinyLfu(GridMap map, EvictionHistory history) {
        super(TICKS_PER_TURNOVER);
        this.map = map;
        this.history = history;
    }

    @Override
    public int added(long keyHash, GridMap.Counters counters) {
        int earlier = history.recall(salted(keyHash));
        int now = advance(counters);
        if (earlier != 0 && ((now - earlier) & STAMP_MASK) < TICKS_PER_TURNOVER) {
            nearMisses++;
        }
        return oneMore(earlier, now);
    }

    @Override
    public int used(int usage, GridMap.Counters counters) {
        return oneMore(usage, now()) | PROVEN;
    }

    @Override
    public int adopted() {
        // Its owner has let it stay, so after a failover it should not be the first to go.
        return oneMore(0, now()) | PROVEN;
    }

    @Override
    int rank(int usage, int now) {
        int age = (now - usage) & STAMP_MASK;
        if (age < window.ticks()) {
            return age;
        }
        int frequency = frequency(usage, now);
        if (frequency > 0 && (usage & PROVEN) == 0) {
            // Among equal newcomers the earlier stays, or a loop would push each out just before its turn.
            return (1 + MAX_WORTH - 2 * frequency) << STAMP_BITS | (STAMP_MASK - age);
        }
        return (1 + MAX_WORTH - (frequency == 0 ? 0 : 2 * frequency + BONUS)) << STAMP_BITS | age;
    }

    /** Newcomers stay until the hand finds them, so it has to go round often. */
    @Override
    int samplesPerVictim() {
        return 64;
    }

    @Override
    public void evicted(long keyHash, int usage) {
        history.remember(salted(keyHash), usage);
        int now = now();
        if (now != climbedAt) {
            climbedAt = now;
            window.observe(map.hits(), map.misses(), nearMisses, map.quota().ownedEntries());
        }
    }

    private long salted(long keyHash) {
        return keyHash + map.keyspace().id() * 0x9e3779b97f4a7c15L;
    }

    private static int oneMore(int usage, int now) {
        return Math.min(frequency(usage, now) + 1, MAX_FREQUENCY) << FREQUENCY_SHIFT | (now & STAMP_MASK);
    }

    private static int frequency(int usage, int now) {
        int epochs = ((usage & ((1 << EPOCH_SHIFT) - 1)) + ((now - usage) & STAMP_MASK)) >>> EPOCH_SHIFT;
        return usage >>> FREQUENCY_SHIFT >>> Math.min(epochs, Integer.SIZE - 1);
    }
}
