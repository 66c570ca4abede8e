package io.filbert.server.structure.multimap;

import static java.util.Objects.requireNonNull;

import io.filbert.object.Effect;
import io.filbert.object.Outcome;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.collection.Items;
import io.filbert.server.structure.collection.OwnKeys;
import io.filbert.store.record.Key;
import io.filbert.store.term.TermTable;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A multimap's pairs in one partition, key after key. An item is a pair's value, unless it {@link #showing shows} more. */
final class Pairs extends Items {
    /** What a reply has of the pairs. */
    enum Part {
        /** Each once. */
        KEYS,
        VALUES,
        BOTH;

        /** Members send each other the index. */
        static final List<Part> BY_CODE = List.of(KEYS, VALUES, BOTH);
    }

    private final StoredMultiMap multiMap;
    private final OwnKeys keys;
    private final long seed;
    private Part part = Part.VALUES;
    private Effect.Kind removal = Effect.Kind.REMOVED;

    /** No row that is yet to be visited is smaller. */
    private long[] row = PairIndex.firstRowOf(Long.MIN_VALUE);

    private long lastKeyHash = Long.MAX_VALUE;
    private @Nullable Pair pair;

    Pairs(Engine engine, Request request) {
        super(engine, request);
        multiMap = (StoredMultiMap) object;
        keys = multiMap.multiMaps.keys.apply(shard.shard());
        seed = objects.store().hashSeed();
    }

    /** Narrows it to the values of the request's key. */
    Pairs ofKey() {
        lastKeyHash = keyHash();
        row = PairIndex.firstRowOf(lastKeyHash);
        return this;
    }

    Pairs showing(Part shown) {
        part = shown;
        return this;
    }

    /** Keeps its removals from the listeners. */
    Pairs quietly() {
        removal = Effect.Kind.DROPPED;
        return this;
    }

    boolean hasKey() {
        return index().hasKey(keyHash());
    }

    long keyCount() {
        return index().keys;
    }

    long valueCount() {
        return index().countOf(keyHash());
    }

    /** Moves to the first pair of the request's key and the given value, if there is one. */
    boolean findGiven() {
        if (moveTo(Pair.NO_SERIAL)) {
            return true;
        }
        long pairHash = pair().pairHash(seed);
        long[] twin = {pairHash, Long.MIN_VALUE};
        for (; index().byValue.ceiling(twin) && twin[0] == pairHash; twin[PairIndex.SERIAL]++) {
            if (moveTo(twin[PairIndex.SERIAL])) {
                return true;
            }
        }
        return false;
    }

    /** Whether somebody holds the lock on the key of the pair that the cursor is at. */
    boolean isLocked() {
        int length = pair().keyLength();
        return multiMap.multiMaps
                .locks(partition)
                .covers(multiMap, keys.end(pair().copyKey(keys.begin(length), 0), length, partition));
    }

    boolean hasLocks() {
        return multiMap.locksIn(partition) != null;
    }

    @Override
    public int capacity() {
        return Integer.MAX_VALUE;
    }

    /** Adds the given value to the request's key. */
    @Override
    public Outcome add() {
        if (!multiMap.hasLists && findGiven()) {
            return Outcome.SKIPPED;
        }
        long serial = multiMap.hasLists ? index().nextSerial(objects.nowMillis()) : Pair.NO_SERIAL;
        pair = Pair.of(keys, request.key, request.message, serial);
        return put(key(), keys.noValue, null);
    }

    @Override
    public void begin(@Nullable Object position) {
        if (position instanceof long[] known) {
            row = known.clone();
        }
        long[] ahead = row.clone();
        fetch(() -> {
            if (!seek(ahead)) {
                return -1;
            }
            int bytes = scanner().want(object.keyspace(), partition, TermTable.cursorOf(ahead[PairIndex.ENTRY]));
            pass(ahead);
            return bytes;
        });
    }

    @Override
    public Object position() {
        return row.clone();
    }

    @Override
    public int length() {
        return part == Part.KEYS ? pair().keyLength() : pair().valueLength();
    }

    @Override
    public boolean write(Outbox out) {
        if (part == Part.BOTH) {
            if (!out.reserve(pair().keyLength())) {
                return false;
            }
            int at = out.frameOf(pair().keyLength());
            pair().copyKey(out.buffer(), at);
        }
        return super.write(out);
    }

    @Override
    public void remove() {
        Key key = key();
        remove(removal, key, requireNonNull(find(key)));
    }

    @Override
    protected void copyTo(ByteBuffer target, int offset) {
        if (part == Part.KEYS) {
            pair().copyKey(target, offset);
        } else {
            pair().copyValue(target, offset);
        }
    }

    @Override
    protected boolean advance() {
        for (pair = null; pair == null && seek(row); ) {
            long entryHash = row[PairIndex.ENTRY];
            scanner().visit(object.keyspace(), partition, TermTable.cursorOf(entryHash), entry -> {
                if (entry.keyHash(seed) == entryHash) {
                    pair = Pair.of(Entries.keyOf(entry));
                }
            });
            if (pair == null) {
                // A repair has discarded its entry.
                index().removeRow(row);
            } else {
                pass(row);
            }
        }
        return pair != null;
    }

    @Override
    protected int storedLength() {
        return pair().length();
    }

    @Override
    protected void wantGiven() {
        if (!multiMap.hasLists) {
            pair = Pair.of(keys, request.key, request.message, Pair.NO_SERIAL);
            scanner().want(object.keyspace(), key());
        }
    }

    private boolean seek(long[] from) {
        return index().byKey.ceiling(from) && from[PairIndex.KEY] <= lastKeyHash;
    }

    /** Makes a row into the least that may follow it. */
    private void pass(long[] visited) {
        if (part == Part.KEYS) {
            visited[PairIndex.SERIAL] = Long.MAX_VALUE;
        } else if (++visited[PairIndex.ENTRY] == Long.MIN_VALUE) {
            visited[PairIndex.SERIAL]++;
        }
    }

    private boolean moveTo(long serial) {
        pair = Pair.of(keys, request.key, request.message, serial);
        return find(key()) != null;
    }

    private long keyHash() {
        return Pair.of(keys, request.key, null, Pair.NO_SERIAL).keyHash(seed);
    }

    private Key key() {
        return keys.end(pair().bytes(), pair().length());
    }

    private PairIndex index() {
        return multiMap.index(partition);
    }

    private Pair pair() {
        return requireNonNull(pair);
    }
}
