package io.filbert.store.index;

import static java.util.Objects.requireNonNull;

import io.filbert.store.alloc.Space;
import io.filbert.store.disk.DiskEntries;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.SlotWords;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds one shard's expired entries without reading any other record. Guarded by that shard's lock.
 *
 * <p>A table notes the earliest deadline of each segment, and of itself. A sweep reads the slots of only those segments
 * that are due: about a microsecond each, for at least one entry whose deadline has come or has been put off. A timer
 * wheel was turned down, since it takes a node per entry, and each update or read would have to move that.
 */
public final class ExpirySweep {
    /** Decides what becomes of the entries that are due. */
    public interface Reaper {
        /** Whether entries of this partition may be removed now. */
        boolean mayReap(Keyspace keyspace, int partition);

        /** Gets each expired entry, and may remove that one. If it stays, the next sweep offers it again. */
        void reap(Keyspace keyspace, EntryRecord entry);

        /** Whether an entry on disk has to be read before it is removed. */
        boolean needsEntries(Keyspace keyspace, int partition);

        /** Gets one that need not or cannot be read, for {@code Shard.discard}. */
        void reapUnread(Keyspace keyspace, int partition, long place, long address);
    }

    static final long NOT_DUE = Long.MAX_VALUE;

    /** What a step may do, in units of about a nanosecond. */
    private static final int STEP_WORK = 300_000;

    private static final int MAX_FETCH_BYTES = 4 << 20;
    private static final int TABLE_WORK = 50;
    private static final int SEGMENT_WORK = 2000;
    private static final int ENTRY_WORK = 500;

    private final Space space;
    private final EntryRecord record;
    private final @Nullable DiskEntries disk;
    private final long[] expired;
    private final long[] places;

    /** The tables that have had a deadline; dropped ones leave when a sweep meets them. */
    private final List<Table> tables = new ArrayList<>();

    private int nextTable;
    private int work;

    public ExpirySweep(Space space, EntryRecord record, @Nullable DiskEntries disk, int maxSlots) {
        this.disk = disk;
        places = new long[maxSlots];
        this.space = space;
        this.record = record;
        expired = new long[maxSlots];
    }

    public void note(Table table, long hash, long deadline) {
        if (table.deadlines.length == 0) {
            table.deadlines = new long[table.directory.length];
            Arrays.fill(table.deadlines, NOT_DUE);
            // A table that comes and goes with one key must not pile up here.
            if (!tables.isEmpty() && tables.get(tables.size() - 1).isDropped()) {
                tables.remove(tables.size() - 1);
            }
            tables.add(table);
        }
        int position = Table.positionOf(hash, table.deadlines.length);
        table.deadlines[position] = Math.min(table.deadlines[position], deadline);
        table.earliestDeadline = Math.min(table.earliestDeadline, deadline);
    }

    /** Takes up a table that an earlier process has left. */
    public void attach(Table table) {
        if (table.deadlines.length > 0) {
            tables.add(table);
        }
    }

    /** Does one bounded step of a sweep over all tables. Returns false when that sweep has ended. May throw {@code OnDisk}. */
    public boolean step(long nowMillis, Reaper reaper) {
        for (work = 0; work < STEP_WORK; work += TABLE_WORK) {
            if (nextTable >= tables.size()) {
                nextTable = 0;
                return false;
            }
            Table table = tables.get(nextTable);
            if (table.isDropped()) {
                tables.set(nextTable, tables.get(tables.size() - 1));
                tables.remove(tables.size() - 1);
            } else if (table.earliestDeadline >= nowMillis
                    || !reaper.mayReap(table.keyspace, table.partition)
                    || sweep(table, nowMillis, reaper)) {
                nextTable++;
            }
        }
        return true;
    }

    /** Returns false if the step ended before the table did. */
    private boolean sweep(Table table, long nowMillis, Reaper reaper) {
        for (; table.sweptUpTo < table.deadlines.length; table.sweptUpTo++, work++) {
            if (work >= STEP_WORK || table.isDropped()) {
                return false;
            }
            if (table.deadlines[table.sweptUpTo] < nowMillis) {
                sweepSegment(table, nowMillis, reaper);
            }
        }
        table.sweptUpTo = 0;
        table.earliestDeadline = Arrays.stream(table.deadlines).min().orElse(NOT_DUE);
        return true;
    }

    private void sweepSegment(Table table, long nowMillis, Reaper reaper) {
        long handle = table.directory[table.sweptUpTo];
        ByteBuffer buffer = space.buffer(Segment.address(handle));
        int base = space.offset(Segment.address(handle));
        SlotWords words = record.words();
        long segmentStart =
                Segment.firstHash(handle, (long) table.sweptUpTo << (Integer.SIZE - table.depth()) << Integer.SIZE);
        long earliest = NOT_DUE;
        int count = 0;
        for (int position = 0; position < Segment.capacity(handle); position++) {
            long slot = Segment.get(buffer, base, handle, position);
            Segment.show(handle, position, words);
            long deadline = slot == 0 ? SlotWords.NEVER : words.deadline();
            if (deadline != SlotWords.NEVER && deadline < nowMillis) {
                places[count] = Segment.place(segmentStart, handle, slot);
                expired[count++] = Segment.reference(slot);
            } else if (deadline != SlotWords.NEVER) {
                earliest = Math.min(earliest, deadline);
            }
        }
        // Removing moves slots but no other record, so the addresses hold.
        long sizeAfter = table.size - count;
        int span = 1 << (table.depth() - Segment.depth(handle));
        reap(table, count, reaper);
        int first = table.sweptUpTo & -span;
        Arrays.fill(table.deadlines, first, first + span, table.size > sizeAfter ? nowMillis : earliest);
        table.sweptUpTo = first + span - 1;
        work += SEGMENT_WORK + count * ENTRY_WORK;
    }

    /** Offers the expired entries that are at hand, and then has the others fetched. */
    private void reap(Table table, int count, Reaper reaper) {
        boolean needsEntries = disk != null && reaper.needsEntries(table.keyspace, table.partition);
        boolean stayedOnDisk = false;
        int missing = 0;
        for (int i = 0; i < count; i++) {
            if (!DiskSlot.is(expired[i])) {
                reaper.reap(table.keyspace, record.load(expired[i]));
            } else if (!needsEntries) {
                reaper.reapUnread(table.keyspace, table.partition, places[i], expired[i]);
            } else if (requireNonNull(disk).isAtHand(places[i], expired[i])) {
                long sizeBefore = table.size;
                reapFetched(table, i, reaper);
                stayedOnDisk |= table.size == sizeBefore;
            } else {
                places[missing] = places[i];
                expired[missing++] = expired[i];
            }
        }
        // Entries that stay, as locked ones do, would be fetched again and again.
        if (missing > 0 && !stayedOnDisk) {
            for (int i = 0, bytes = 0; i < missing && bytes < MAX_FETCH_BYTES; i++) {
                bytes += requireNonNull(disk).want(table, places[i], expired[i]);
            }
            throw requireNonNull(disk).missing();
        }
    }

    private void reapFetched(Table table, int entry, Reaper reaper) {
        try {
            reaper.reap(table.keyspace, requireNonNull(disk).load(table, places[entry], expired[entry]));
        } catch (DiskFault fault) {
            if (!fault.overloaded) {
                reaper.reapUnread(table.keyspace, table.partition, places[entry], expired[entry]);
            }
        }
    }
}
