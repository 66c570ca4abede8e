package io.filbert.server.structure.map;

import static io.filbert.server.structure.map.MapServices.mapOf;

import io.filbert.map.MapShard;
import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import io.filbert.store.Shard;
import io.filbert.store.Store;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Value;

/**
 * One bounded step of a walk over a partition, for a client's iterator or for a {@link MapScan}.
 *
 * <p>A position on the wire is the pair of ints that a client's iterator echoes, as one long:
 *
 * <pre>
 * high int, "index": | 0 | 0 | top 30 bits of the cursor |       negative at the end; MAX_VALUE at the start
 * low int, "size":   | 0 | low 10 bits of the cursor | 21 bits made from the hash seed |
 * </pre>
 */
public final class ScanStep {
    static final long FIRST_POSITION = (long) Integer.MAX_VALUE << Integer.SIZE;

    /** What a {@code PARTITION_SCAN} returns of each entry. */
    static final int KEYS = 1;

    static final int VALUES = 2;

    // The fixed part of a step's request and reply: a position, then what to return, or whether it was found.
    static final int POSITION_OFFSET = 0;
    static final int FLAG_OFFSET = Long.BYTES;

    private static final int MAX_ENTRIES = 512;
    private static final int MAX_BYTES = 128 << 10;
    private static final int MAX_FETCH_ENTRIES = 4096;
    private static final int MAX_FETCH_BYTES = 1 << 20;

    private static final int LOW_CURSOR_BITS = 10;
    private static final int SEED_BITS = 21;

    private final Outbox out;
    private int entriesLeft = MAX_ENTRIES;
    private long bytesLeft = MAX_BYTES;
    private boolean outOfBuffer;
    private boolean found;

    public ScanStep(Outbox out) {
        this.out = out;
    }

    public static boolean isEnd(long position) {
        return position < 0;
    }

    /** Reads the position that an iterator has sent. */
    public static long nextPosition(MessageReader message) {
        message.nextBytes();
        if (message.frameLength() < Long.BYTES) {
            throw RequestException.malformed("an iterator without a position");
        }
        // The ints are little-endian, with the index first.
        long pair = message.buffer().getLong(message.frameOffset() + message.frameLength() - Long.BYTES);
        return Long.rotateLeft(pair, Integer.SIZE);
    }

    /** Serves {@code fetchKeys} and {@code fetchEntries}. */
    public Outcome fetch(Request request, MapShard shard, Store store) {
        MessageReader message = request.message;
        entriesLeft = Math.min(message.fixedInt(0), MAX_FETCH_ENTRIES);
        bytesLeft = MAX_FETCH_BYTES;
        long position = nextPosition(message);
        int parts = request.type == MessageType.MAP_FETCH_KEYS ? KEYS : KEYS | VALUES;
        int positionAt = out.frameOf(Long.BYTES);
        out.begin();
        long next = position;
        // A client takes an empty page for the last, and a scan can stop early before an entry on disk.
        for (int start = out.position(); out.position() == start && !isEnd(next) && !outOfBuffer; ) {
            next = write(request, shard, store, next, parts);
        }
        out.end().buffer().putLong(positionAt, Long.rotateLeft(next, Integer.SIZE));
        return outOfBuffer ? Outcome.NEEDS_BUFFER : Outcome.APPLIED;
    }

    /** Serves {@code PARTITION_SCAN}. The reply's frames are the items, then one empty frame. */
    Outcome collect(Request request, MapShard shard, Store store) {
        int positionAt = out.position();
        out.putLong(0).putBoolean(false);
        long from = request.message.fixedLong(POSITION_OFFSET);
        long next = write(request, shard, store, from, request.message.fixedByte(FLAG_OFFSET));
        out.end().buffer().putLong(positionAt, next);
        return outOfBuffer ? Outcome.NEEDS_BUFFER : Outcome.APPLIED;
    }

    /** Serves {@code PARTITION_CONTAINS_VALUE}. */
    Outcome search(Request request, MapShard shard, Store store) {
        Value wanted = request.nextValue(request.value);
        long cursor = toCursor(request.message.fixedLong(POSITION_OFFSET), store);
        long next = shard.scan(mapOf(request), request.partition, cursor, entry -> {
            found |= entry.hasValue(wanted);
            // Values of another length are not read.
            return spend(entry.valueLength() == wanted.length() ? wanted.length() / 8 : 0) && !found;
        });
        out.putLong(toPosition(next, store)).putBoolean(found).end();
        return Outcome.APPLIED;
    }

    /** The bytes of a step's reply that come before and after its items. */
    static int bytesBeforeItems() {
        return Frames.RESPONSE_HEADER_BYTES + FLAG_OFFSET + 1;
    }

    static int bytesAfterItems() {
        return Frames.HEADER_BYTES;
    }

    private long write(Request request, MapShard shard, Store store, long position, int parts) {
        if (isEnd(position)) {
            return position;
        }
        long cursor = toCursor(position, store);
        return toPosition(shard.scan(mapOf(request), request.partition, cursor, entry -> write(entry, parts)), store);
    }

    private boolean write(EntryRecord entry, int parts) {
        int before = out.position();
        outOfBuffer = outOfBuffer
                || ((parts & KEYS) != 0 && !Entries.writeKey(entry, out))
                || ((parts & VALUES) != 0 && !Entries.writeValue(entry, out));
        return spend(out.position() - before) && !outOfBuffer;
    }

    private boolean spend(int bytes) {
        bytesLeft -= bytes;
        entriesLeft = Math.max(entriesLeft, 1) - 1;
        return entriesLeft > 0 && bytesLeft > 0;
    }

    public static long toPosition(long cursor, Store store) {
        if (cursor == Shard.END) {
            return -1;
        }
        long low = cursor & ((1 << LOW_CURSOR_BITS) - 1);
        return (cursor >>> LOW_CURSOR_BITS) << Integer.SIZE | low << SEED_BITS | seedMark(store);
    }

    public static long toCursor(long position, Store store) {
        if (position >>> Integer.SIZE == Integer.MAX_VALUE) {
            return Shard.START;
        }
        long cursor = (position >>> Integer.SIZE) << LOW_CURSOR_BITS | ((int) position >>> SEED_BITS);
        if (!Shard.isCursor(cursor) || toPosition(cursor, store) != position) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_STATE, "This iterator was not begun on this cluster; start it again");
        }
        return cursor;
    }

    private static long seedMark(Store store) {
        return (store.hashSeed() * 0x9e3779b97f4a7c15L) >>> (Long.SIZE - SEED_BITS);
    }
}
