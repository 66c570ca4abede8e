package io.filbert.store.record;

import io.filbert.store.alloc.Bytes;
import io.filbert.store.alloc.RecordSlabs;
import io.filbert.store.alloc.SizeClasses;
import io.filbert.store.alloc.Slabs;
import io.filbert.store.alloc.Space;
import java.nio.ByteBuffer;

/**
 * Bytes too long for one slot, kept in a list of pieces so that any free memory serves any size. Every piece but the
 * last fills a slot of the largest class. The links go both ways, so compaction can move any piece by itself.
 *
 * <pre>
 * 0      2          7      12
 * | 0, 0 | previous | next | bytes ...
 * </pre>
 *
 * A link is 40 bits: the address in words, plus one; 0 for none. The second byte tells a piece from a record, which has
 * its keyspace id there. The first piece's "previous" is its record.
 */
public final class Chains {
    static final int LINK_BYTES = 5;

    private static final int PREVIOUS_OFFSET = 2;
    private static final int NEXT_OFFSET = PREVIOUS_OFFSET + LINK_BYTES;
    private static final int HEADER_BYTES = NEXT_OFFSET + LINK_BYTES;

    private final Space space;
    private final RecordSlabs slabs;
    private final int bytesPerPiece;

    public Chains(Space space, RecordSlabs slabs) {
        this.space = space;
        this.slabs = slabs;
        bytesPerPiece = slabs.main.maxSlotBytes() - HEADER_BYTES;
    }

    /** Returns the first of enough linked pieces in the record's tier, or {@link Space#NULL} with nothing taken. */
    long allocate(long record, long bytes) {
        Slabs tier = slabs.at(record);
        // Asking first keeps a value that cannot fit from holding, for a moment, the memory that others need.
        if (bytes / bytesPerPiece > tier.largestSlotsAvailable()) {
            return Space.NULL;
        }
        long first = Space.NULL;
        long previous = record;
        for (long left = bytes; left > 0; left -= bytesPerPiece) {
            long piece = tier.allocate(HEADER_BYTES + (int) Math.min(left, bytesPerPiece));
            if (piece == Space.NULL) {
                free(first);
                return Space.NULL;
            }
            space.buffer(piece).putShort(space.offset(piece), (short) 0);
            setPrevious(piece, previous);
            setNext(piece, Space.NULL);
            if (first == Space.NULL) {
                first = piece;
            } else {
                setNext(previous, piece);
            }
            previous = piece;
        }
        return first;
    }

    void free(long first) {
        for (long piece = first; piece != Space.NULL; ) {
            long next = next(piece);
            slabs.free(piece);
            piece = next;
        }
    }

    /** Copies a chain's bytes into another of the same length. */
    void copy(long fromFirst, long toFirst, long bytes) {
        long from = fromFirst;
        long to = toFirst;
        for (long left = bytes; left > 0; left -= bytesPerPiece, from = next(from), to = next(to)) {
            space.copy(from + HEADER_BYTES, to + HEADER_BYTES, (int) Math.min(left, bytesPerPiece));
        }
    }

    void write(long first, long position, ByteBuffer source, int offset, int length) {
        walk(Action.WRITE, first, position, source, offset, length);
    }

    void read(long first, long position, ByteBuffer target, int offset, int length) {
        walk(Action.READ, first, position, target, offset, length);
    }

    boolean matches(long first, long position, ByteBuffer other, int offset, int length) {
        return walk(Action.COMPARE, first, position, other, offset, length);
    }

    public boolean isPiece(long address) {
        return space.buffer(address).get(space.offset(address) + 1) == 0;
    }

    public long previous(long piece) {
        return readLink(space.buffer(piece), space.offset(piece) + PREVIOUS_OFFSET);
    }

    public long next(long piece) {
        return readLink(space.buffer(piece), space.offset(piece) + NEXT_OFFSET);
    }

    public void setPrevious(long piece, long previous) {
        writeLink(space.buffer(piece), space.offset(piece) + PREVIOUS_OFFSET, previous);
    }

    public void setNext(long piece, long next) {
        writeLink(space.buffer(piece), space.offset(piece) + NEXT_OFFSET, next);
    }

    static long readLink(ByteBuffer buffer, int offset) {
        long high = buffer.get(offset + Integer.BYTES) & 0xff;
        long link = high << Integer.SIZE | Integer.toUnsignedLong(buffer.getInt(offset));
        return link == 0 ? Space.NULL : (link - 1) * SizeClasses.ALIGNMENT;
    }

    static void writeLink(ByteBuffer buffer, int offset, long address) {
        long link = address == Space.NULL ? 0 : address / SizeClasses.ALIGNMENT + 1;
        buffer.putInt(offset, (int) link).put(offset + Integer.BYTES, (byte) (link >>> Integer.SIZE));
    }

    private enum Action {
        READ,
        WRITE,
        COMPARE
    }

    private boolean walk(Action action, long first, long position, ByteBuffer other, int offset, int length) {
        long piece = first;
        long skip = position;
        for (int done = 0; done < length; piece = next(piece)) {
            if (skip >= bytesPerPiece) {
                skip -= bytesPerPiece;
                continue;
            }
            ByteBuffer buffer = space.buffer(piece);
            int at = space.offset(piece) + HEADER_BYTES + (int) skip;
            int bytes = Math.min(length - done, bytesPerPiece - (int) skip);
            if (action == Action.READ) {
                other.put(offset + done, buffer, at, bytes);
            } else if (action == Action.WRITE) {
                buffer.put(at, other, offset + done, bytes);
            } else if (!Bytes.equal(buffer, at, other, offset + done, bytes)) {
                return false;
            }
            done += bytes;
            skip = 0;
        }
        return true;
    }
}
