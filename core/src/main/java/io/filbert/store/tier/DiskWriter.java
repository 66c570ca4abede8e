package io.filbert.store.tier;

import static java.util.Objects.requireNonNull;

import io.filbert.store.Shard;
import io.filbert.store.Store;
import io.filbert.store.disk.DiskTier;
import io.filbert.store.disk.log.BlockWriter;
import io.filbert.store.disk.log.Cleaner;
import io.filbert.store.disk.log.WriteBatch;
import io.filbert.store.index.DiskSlot;
import io.filbert.store.index.SlotList;
import io.filbert.store.index.Table;
import io.filbert.store.record.EntryRecord;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A {@link Mover}'s work on the disk: cleans the log, and writes cold entries to it while memory is short. It holds a
 * shard's lock to copy entries and to point their slots at the disk, and never for compression or I/O.
 */
final class DiskWriter implements Cleaner.Visitor, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DiskWriter.class);

    // The last block of a batch is half padding.
    private static final int MIN_BATCH_BYTES = 64 << 10;
    private static final int MAX_BATCH_BYTES = 256 << 10;
    private static final int BATCHES_PER_CAPACITY = 128;
    private static final int COMMITS_PER_HOLD = 64;
    private static final int STEPS_PER_RELEASE = 32;

    /** Bounds the search for a batch in a shard whose entries are nearly all on disk. */
    private static final int MAX_GATHERING_STEPS = 64;

    private enum Result {
        FREED,
        SEARCHING,
        NOTHING
    }

    // What a Spill needs while it gathers.
    final WriteBatch batch = new WriteBatch();
    final SlotList slots = new SlotList(WriteBatch.MAX_ENTRIES);
    final Mover.DropPolicy maps;
    final Admission admission;
    boolean writing;
    long droppedBytes;

    private final Store store;
    private final DiskTier disk;
    private final List<Shard> shards;
    private final BlockWriter writer;
    private final Cleaner cleaner;
    private int nextShard;
    private int steps;

    DiskWriter(Store store, DiskTier disk, List<Shard> shards, Mover.DropPolicy maps) {
        this.store = store;
        this.disk = disk;
        this.shards = shards;
        this.maps = maps;
        admission = requireNonNull(store.admission);
        writer = new BlockWriter(disk.log);
        cleaner = new Cleaner(disk.log);
    }

    /** Returns true if there is more to do at once. */
    boolean step() {
        if (++steps % STEPS_PER_RELEASE == 0) {
            disk.releaseForgotten();
        }
        boolean cleaning;
        try {
            cleaning = !disk.isResting() && cleaner.step(disk.clock.getAsLong(), this);
        } finally {
            write(true);
        }
        if (!store.memoryIsShort()) {
            shards.forEach(shard -> shard.spill().stuck = false);
            return cleaning;
        }
        disk.noteNeed();
        for (int tries = 0; tries < shards.size(); tries++) {
            nextShard = (nextShard + 1) % shards.size();
            Spill spill = shards.get(nextShard).spill();
            Result result = spill(shards.get(nextShard));
            // A search that merely goes on is no news for a shard whose last one has found nothing.
            spill.stuck = !cleaning && (result == Result.NOTHING || (result == Result.SEARCHING && spill.stuck));
            if (result != Result.NOTHING && !spill.stuck) {
                return true;
            }
        }
        return cleaning;
    }

    @Override
    public void visit(int page, int fingerprint, int partition, ByteBuffer buffer, int offset, int recordBytes) {
        long hash = DiskSlot.hashOf(fingerprint);
        long reference = DiskSlot.reference(fingerprint, page);
        Shard shard = store.shardOf(partition);
        Table table;
        synchronized (shard) {
            table = store.findTable(EntryRecord.keyspaceIdAt(buffer, offset), partition);
            if (table == null || !shard.spill().isLive(table, hash, reference)) {
                return;
            }
        }
        slots.add(table, hash, reference);
        int at = batch.add(fingerprint, partition, recordBytes);
        batch.buffer().put(at, buffer, offset, recordBytes);
    }

    @Override
    public boolean wantsMore() {
        return slots.room() >= Cleaner.MAX_BLOCK_ENTRIES && batch.length() < 4 * MAX_BATCH_BYTES;
    }

    @Override
    public void close() {
        writer.close();
        cleaner.close();
    }

    private Result spill(Shard shard) {
        admission.refill();
        writing = disk.takesEntries();
        droppedBytes = 0;
        // A full disk has entries evicted to make room, and those are colder than any here.
        if ((!writing && !disk.isFailing()) || shard.spill().holdsLittle()) {
            return Result.NOTHING;
        }
        long batchBytes = Math.max(
                MIN_BATCH_BYTES, Math.min(MAX_BATCH_BYTES, store.records.main.capacityBytes() / BATCHES_PER_CAPACITY));
        boolean found = true;
        boolean gathered;
        boolean written;
        try {
            for (int step = 0;
                    found
                            && step < MAX_GATHERING_STEPS
                            && slots.room() > 0
                            && batch.length() + droppedBytes < batchBytes;
                    step++) {
                synchronized (shard) {
                    found = shard.spill().gather(this, (int) (batchBytes - batch.length()));
                }
            }
        } finally {
            gathered = batch.count() > 0;
            written = write(false);
        }
        if (!written && droppedBytes == 0) {
            return found && !gathered ? Result.SEARCHING : Result.NOTHING;
        }
        admission.grow();
        disk.progress.incrementAndGet();
        return Result.FREED;
    }

    /** Writes the batch and has its entries' slots follow. Returns true if any was written. */
    private boolean write(boolean forCleaning) {
        if (batch.count() == 0) {
            return false;
        }
        boolean any = false;
        try {
            writer.write(batch, forCleaning);
            disk.noteWrite(null);
        } catch (IOException failure) {
            if (!disk.isFailing()) {
                LOG.error("The disk tier cannot be written, so entries stay in memory: {}", failure.toString());
            }
            disk.noteWrite(failure);
        } finally {
            for (int item = 0; item < slots.count; item++) {
                any |= batch.page(item) != WriteBatch.NO_PAGE;
            }
            // Newest first: an entry that was rewritten and gathered again has the same mark as its stale copy had.
            for (int last = slots.count - 1; last >= 0; ) {
                last = commit(last, forCleaning);
            }
            slots.truncate(0);
            batch.clear();
        }
        return any;
    }

    /** Commits a few entries of one shard, from this one backwards, and returns where to go on. */
    private int commit(int from, boolean forCleaning) {
        Shard shard = store.shardOf(slots.table(from).partition);
        int item = from;
        synchronized (shard) {
            do {
                int page = batch.page(item);
                if (forCleaning
                        ? shard.spill().follow(slots, item, page)
                        : shard.spill().commit(slots, item, page)) {
                    maps.recount(slots.table(item).keyspace, slots.table(item).partition);
                } else if (page != WriteBatch.NO_PAGE) {
                    disk.log.release(page);
                }
            } while (--item > Math.max(-1, from - COMMITS_PER_HOLD)
                    && store.shardOf(slots.table(item).partition) == shard);
        }
        return item;
    }
}
