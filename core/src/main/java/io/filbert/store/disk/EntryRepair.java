package io.filbert.store.disk;

import io.filbert.store.Shard;
import io.filbert.store.Store;
import io.filbert.store.alloc.RecordSlabs;
import io.filbert.store.alloc.Space;
import io.filbert.store.disk.DiskReads.Kind;
import io.filbert.store.disk.DiskReads.Read;
import io.filbert.store.disk.log.DiskPlace;
import io.filbert.store.index.DiskSlot;
import io.filbert.store.index.Heat;
import io.filbert.store.index.Index;
import io.filbert.store.index.Keyspace;
import io.filbert.store.index.Segment;
import io.filbert.store.index.Table;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.RecordWriter;
import io.filbert.store.record.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Ends each {@link Damage} of one shard, if possible with the entry as another member has it. Guarded by that shard's
 * lock.
 *
 * <p>This lies below {@link OnDisk}, so to a get, a query, a copy or an expiry a repair is only a slow read. An entry
 * never changes where it lies on disk, so a copy is right for as long as the entry's slot points there.
 */
public final class EntryRepair {
    /** From {@link #inspect}: a replica may have an entry that this member cannot read. */
    public static final long DAMAGED = -2;

    private static final int INSPECTED_PER_STEP = 1024;

    /** Another member's entry, as a record of this one. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Offer(byte[] record, long keyHash, long deadline) {}

    /** An unreadable entry with the fingerprint in question. */
    private record Gap(long deadline, int page) {}

    private final Store store;
    private final Shard shard;
    private final RecordSlabs slabs;
    private final Index index;
    private final EntryRecord record;
    private final RecordWriter writer;
    private final DiskEntries disk;
    private final DiskTier tier;

    public EntryRepair(
            Store store,
            Shard shard,
            RecordSlabs slabs,
            Index index,
            EntryRecord record,
            RecordWriter writer,
            DiskEntries disk) {
        this.store = store;
        this.shard = shard;
        this.slabs = slabs;
        this.index = index;
        this.record = record;
        this.writer = writer;
        this.disk = disk;
        tier = disk.tier;
    }

    /** False once the entry has been written, removed, moved or repaired. */
    public boolean isPresent(Damage damage) {
        return !damage.table.isDropped()
                && index.findRecord(damage.table, damage.hash(), damage.reference())
                && tier.log.placeOf(damage.place.page(), damage.fingerprint()).equals(damage.place);
    }

    public Offer offer(Damage damage, Key key, Value value, long version, EntryMeta meta) {
        byte[] flat = writer.flatten(damage.keyspace().id, key, value, version, meta);
        return new Offer(flat, key.hash(store.hashSeed()), meta.deadline);
    }

    /**
     * Ends the damage of an entry that is present, unless the entry is not among the offers. Those are all that a replica
     * has with its fingerprint: nearly always one.
     *
     * @param hasRoom whether so many bytes may go to memory. If not, the entry serves its waiter and stays damaged
     */
    public boolean restore(Damage damage, List<Offer> offers, IntPredicate hasRoom) {
        List<Offer> unknown = new ArrayList<>(offers);
        List<Gap> gaps = gapsAmong(damage, unknown);
        if (gaps == null || unknown.size() > gaps.size()) {
            postpone(damage);
            return true;
        }
        // Any two twins may change places, but for the deadlines in their slots.
        unknown.sort(Comparator.comparingLong(Offer::deadline).thenComparingLong(Offer::keyHash));
        gaps.sort(Comparator.comparingLong(Gap::deadline).thenComparingInt(Gap::page));
        int rank = gaps.stream().map(Gap::page).toList().indexOf(damage.place.page());
        if (rank < 0 || rank >= unknown.size()) {
            return false;
        }
        Offer offer = unknown.get(rank);
        boolean stored = hasRoom.test(offer.record.length) && store(damage, offer);
        end(damage, stored ? null : new Read(Kind.BORROWED, offer.record, ""));
        return true;
    }

    /** Ends it for an entry that no replica has. Returns true, and counts the entry, unless that was known. */
    public boolean lose(Damage damage) {
        boolean isNews = isPresent(damage) && !Heat.isLost(index.foundSlot());
        if (isNews) {
            index.setFoundSlot(Heat.asLost(index.foundSlot()));
            tier.lostEntries.increment();
        }
        end(damage, unreadable(damage, Kind.LOST));
        return isNews;
    }

    /** Ends it by removing the entry. */
    public void discard(Damage damage) {
        if (isPresent(damage)) {
            shard.discard(damage.keyspace(), damage.partition(), damage.hash(), damage.reference());
        }
        end(damage, null);
    }

    /** Ends it with the question open. */
    public void postpone(Damage damage) {
        end(
                damage,
                new Read(
                        Kind.TRY_AGAIN,
                        null,
                        "An entry on the disk tier cannot be read, and its backup has not answered; try again"));
    }

    /** Lets the waiter go on without the entry. The damage is yet to be ended. */
    public void passOver(Damage damage) {
        release(damage, unreadable(damage, Kind.PASSED_OVER));
    }

    /**
     * Reads some of a partition's entries, and returns where to go on, {@link Shard#END} or {@link #DAMAGED}. May throw
     * {@link OnDisk}.
     */
    public long inspect(Keyspace keyspace, int partition, long cursor) {
        long unsoundBefore = disk.unsound;
        int[] left = {INSPECTED_PER_STEP};
        long next = shard.scanner().scan(keyspace, partition, cursor, entry -> --left[0] > 0, fault -> {});
        return disk.unsound == unsoundBefore ? next : DAMAGED;
    }

    /** Takes a read that has failed. The caller holds no lock. */
    void begin(Table table, DiskPlace place, OnDisk waiter) {
        Damage damage = new Damage(table, place, tier.log.entryBytes(place.page()), waiter);
        synchronized (shard) {
            List<DiskPlace> twins = new ArrayList<>();
            for (long slot : shard.scanner().slotsOf(table.keyspace, table.partition, damage.hash())) {
                if (DiskSlot.is(slot) && DiskSlot.page(slot) != place.page()) {
                    twins.add(tier.log.placeOf(DiskSlot.page(slot), place.fingerprint()));
                }
            }
            damage.twins = twins;
        }
        if (damage.twins.isEmpty()) {
            report(damage);
        } else {
            tier.fetcher.fetch(damage.twins, () -> report(damage));
        }
    }

    private void report(Damage damage) {
        synchronized (shard) {
            Consumer<Damage> repairer = tier.repairer;
            if (!isPresent(damage)) {
                end(damage, null);
            } else if (repairer == null) {
                lose(damage);
            } else {
                repairer.accept(damage);
            }
        }
    }

    /** Takes away the offers that are readable here. Returns null if a twin has moved since it was read. */
    private @Nullable List<Gap> gapsAmong(Damage damage, List<Offer> offers) {
        List<Gap> gaps = new ArrayList<>();
        for (long slot : shard.scanner().slotsOf(damage.keyspace(), damage.partition(), damage.hash())) {
            if (DiskSlot.is(slot)) {
                DiskPlace place = tier.log.placeOf(DiskSlot.page(slot), damage.fingerprint());
                if (place.equals(damage.place) || tier.reads.failureOf(place) != null) {
                    index.findRecord(damage.table, damage.hash(), Segment.reference(slot));
                    gaps.add(new Gap(index.foundWords().deadline(), place.page()));
                    continue;
                }
                Read twin = tier.reads.get(place);
                if (twin == null || twin.record() == null) {
                    return null;
                }
                disk.show(twin.record());
            } else {
                record.load(Segment.record(slot));
            }
            long keyHash = record.keyHash(store.hashSeed());
            offers.removeIf(offer -> offer.keyHash == keyHash);
        }
        return gaps;
    }

    private boolean store(Damage damage, Offer offer) {
        long bytesBefore = slabs.usedBytes();
        disk.show(offer.record);
        long address = writer.copyTo(slabs.main, offer.keyHash, damage.partition());
        if (address == Space.NULL) {
            return false;
        }
        index.findRecord(damage.table, damage.hash(), damage.reference());
        damage.table.bytes += slabs.usedBytes() - bytesBefore;
        disk.forget(damage.table, index.foundSlot());
        index.replaceFound(address);
        tier.repairedEntries.increment();
        return true;
    }

    private Read unreadable(Damage damage, Kind kind) {
        return new Read(
                kind,
                null,
                "An entry on the disk tier cannot be read: " + tier.reads.failureOf(damage.place)
                        + ". No backup has it; set or delete it");
    }

    private void end(Damage damage, @Nullable Read verdict) {
        tier.fetcher.release(damage.twins);
        damage.twins = List.of();
        release(damage, verdict);
    }

    private static void release(Damage damage, @Nullable Read verdict) {
        OnDisk waiter = damage.waiter;
        damage.waiter = null;
        if (waiter != null) {
            waiter.settle(damage.place, verdict);
        }
    }
}
