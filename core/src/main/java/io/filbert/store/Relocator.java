package io.filbert.store;

import io.filbert.store.alloc.Bytes;
import io.filbert.store.alloc.Slabs;
import io.filbert.store.alloc.Space;
import io.filbert.store.index.Index;
import io.filbert.store.record.Chains;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Repairs what points at a slot that compaction has moved: an index slot, or the neighbours in a chain. */
public final class Relocator implements Slabs.Follower {
    private final Store store;
    private final Index index;
    private final Chains chains;
    private final EntryRecord record;
    private final Key key = new Key();
    private ByteBuffer keyBytes = Bytes.NONE;

    Relocator(Store store, Index index, Chains chains, EntryRecord record) {
        this.store = store;
        this.index = index;
        this.chains = chains;
        this.record = record;
    }

    @Override
    public void moved(long from, long to) {
        if (chains.isPiece(to)) {
            pieceMoved(to);
        } else {
            recordMoved(from, to);
        }
    }

    private void pieceMoved(long piece) {
        long previous = chains.previous(piece);
        if (chains.isPiece(previous)) {
            chains.setNext(previous, piece);
        } else {
            record.load(previous).setFirstPiece(piece);
        }
        long next = chains.next(piece);
        if (next != Space.NULL) {
            chains.setPrevious(next, piece);
        }
    }

    private void recordMoved(long from, long to) {
        record.load(to);
        int partition;
        if (record.isChained()) {
            chains.setPrevious(record.firstPiece(), to);
            partition = record.chainedPartition();
        } else {
            int length = record.keyLength();
            if (keyBytes.capacity() < length) {
                keyBytes = ByteBuffer.allocateDirect(2 * length).order(ByteOrder.LITTLE_ENDIAN);
            }
            record.copyKey(keyBytes, 0);
            partition = key.wrap(store, keyBytes, 0, length).partition;
        }
        index.relocate(store.table(record.keyspaceId(), partition), record.keyHash(store.hashSeed()), from, to);
    }
}
