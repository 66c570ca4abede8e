package io.filbert.server.structure.multimap;

import io.filbert.server.structure.collection.Rows;
import io.filbert.store.Shard;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;

/**
 * Finds the pairs of one multimap in one partition, under its lock. It is derived from the entries on every replica, and lies
 * in native memory. Hashes have 64 bits and the cluster's secret seed, and stand for what they were made of.
 *
 * <pre>
 * by key:   | key's hash | serial | entry's hash |        for every pair
 * by value: | pair's hash | serial |                      for those that have a serial
 * </pre>
 */
final class PairIndex {
    static final int KEY = 0;
    static final int SERIAL = 1;
    static final int ENTRY = 2;

    /** Leaves room for a million pairs between two milliseconds. */
    private static final int MILLIS_SHIFT = 20;

    final Rows byKey;
    final Rows byValue;
    long keys;
    private long lastSerial;

    PairIndex(Shard shard) {
        byKey = new Rows(shard, 3);
        byValue = new Rows(shard, 2);
    }

    /** It follows the clock, so that a merge keeps the pairs of both sides, in about the order in which they came. */
    long nextSerial(long nowMillis) {
        return Math.max(lastSerial + 1, nowMillis << MILLIS_SHIFT);
    }

    /** Returns false, with nothing changed, if there is no room. */
    boolean add(Pair pair, long entryHash, long seed) {
        long[] row = {pair.keyHash(seed), pair.serial(), entryHash};
        boolean isNewKey = !hasKey(row[KEY]);
        if (!isNewKey && byKey.contains(row)) {
            return true;
        }
        if (!byKey.add(row)) {
            return false;
        }
        if (pair.serial() != Pair.NO_SERIAL && !byValue.add(pair.pairHash(seed), pair.serial())) {
            byKey.remove(row);
            return false;
        }
        keys += isNewKey ? 1 : 0;
        lastSerial = Math.max(lastSerial, pair.serial());
        return true;
    }

    void remove(Pair pair, long entryHash, long seed) {
        if (removeRow(pair.keyHash(seed), pair.serial(), entryHash) && pair.serial() != Pair.NO_SERIAL) {
            byValue.remove(pair.pairHash(seed), pair.serial());
        }
    }

    /** Returns whether {@link #byKey} had it. */
    boolean removeRow(long... row) {
        boolean removed = byKey.remove(row);
        keys -= removed && !hasKey(row[KEY]) ? 1 : 0;
        return removed;
    }

    boolean hasKey(long keyHash) {
        long[] row = firstRowOf(keyHash);
        return byKey.ceiling(row) && row[KEY] == keyHash;
    }

    long countOf(long keyHash) {
        return byKey.rank(keyHash, Long.MAX_VALUE, 0) - byKey.rank(firstRowOf(keyHash));
    }

    /** No row of this key is smaller. */
    static long[] firstRowOf(long keyHash) {
        return new long[] {keyHash, Long.MIN_VALUE, 0};
    }

    long bytes() {
        return byKey.bytes() + byValue.bytes();
    }

    void clear() {
        byKey.clear();
        byValue.clear();
    }

    void save(ImageOutput out) throws IOException {
        out.writeLong(keys);
        out.writeLong(lastSerial);
        byKey.save(out);
        byValue.save(out);
    }

    void load(ImageInput in) throws IOException {
        keys = in.readLong();
        lastSerial = in.readLong();
        byKey.load(in);
        byValue.load(in);
    }
}
