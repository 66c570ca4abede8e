package io.filbert.map;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;
import static java.util.Objects.requireNonNull;

import io.filbert.store.Shard;
import io.filbert.store.disk.Damage;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.disk.EntryRepair;
import io.filbert.store.disk.OnDisk;
import io.filbert.store.record.EntryMeta;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/**
 * Both sides of replacing an entry that a disk has lost. Callers hold the lock of the partition's shard.
 *
 * <pre>
 * question: | fingerprint: 4 | map name |        little-endian
 * answer:   the put effects of that map's entries with the fingerprint
 * </pre>
 */
public final class Repairer {
    /** An inspection's cursor is a keyspace id above the cursor within that keyspace. */
    private static final int ID_SHIFT = 48;

    private final Maps maps;

    public Repairer(Maps maps) {
        this.maps = maps;
    }

    public EntryRepair repairOf(int partition) {
        return requireNonNull(maps.store().shardOf(partition).entryRepair());
    }

    /** This and the next two need an entry that is still present. */
    public GridMap mapOf(Damage damage) {
        return maps.of(damage.keyspace());
    }

    public byte[] question(Damage damage) {
        byte[] name = mapOf(damage).nameBytes;
        byte[] question = new byte[Integer.BYTES + name.length];
        littleEndian(question).putInt(damage.fingerprint()).put(name);
        return question;
    }

    /** See {@link EntryRepair#restore}. */
    public boolean restore(Damage damage, ByteBuffer answer, IntPredicate hasRoom) {
        int partition = damage.partition();
        GridMap map = mapOf(damage);
        EntryRepair entryRepair = repairOf(partition);
        List<EntryRepair.Offer> offers = new ArrayList<>();
        EffectReader reader = new EffectReader(maps);
        for (reader.wrap(answer); reader.next(); ) {
            if (reader.kind != EffectFormat.PUT || reader.key.partition() != partition) {
                throw new IllegalArgumentException("A repair has an effect that was not asked for");
            }
            offers.add(entryRepair.offer(damage, reader.key, reader.value, reader.version, reader.meta));
        }
        boolean restored = entryRepair.restore(damage, offers, hasRoom);
        map.recount(partition);
        if (restored && !maps.isOwned(partition)) {
            // A backup may have built an index without the entry. They are built anew when a query needs them.
            maps.shardOf(partition).indexes().drop(map, partition);
        }
        return restored;
    }

    /** Removes a backup's entry that its owner cannot supply. */
    public void discard(Damage damage) {
        GridMap map = mapOf(damage);
        repairOf(damage.partition()).discard(damage);
        map.recount(damage.partition());
    }

    /** Is empty if an entry in question is unreadable here too. May throw {@link OnDisk}, or an overloaded fault. */
    public byte[] answer(int partition, byte[] question) {
        if (question.length < Integer.BYTES) {
            throw new IllegalArgumentException("A question of only " + question.length + " bytes");
        }
        ByteBuffer in = ByteBuffer.wrap(question).order(ByteOrder.LITTLE_ENDIAN);
        GridMap map = maps.get(new MapName().set(in, Integer.BYTES, question.length - Integer.BYTES));
        EffectWriter answer = new EffectWriter(maps.clock(), 0);
        try {
            maps.store()
                    .shardOf(partition)
                    .scanner()
                    .visitFingerprint(
                            map.keyspace(),
                            partition,
                            in.getInt(0),
                            entry -> answer.addEntry(map, entry, entry.readMeta(new EntryMeta())));
        } catch (DiskFault fault) {
            if (fault.overloaded) {
                throw fault;
            }
            return new byte[0];
        }
        return Arrays.copyOf(answer.effects, answer.length);
    }

    /** Like {@link EntryRepair#inspect}, for some maps one after another. The first cursor is 0. */
    public long inspect(int partition, long cursor, Predicate<GridMap> included) {
        long cursorId = cursor >>> ID_SHIFT;
        for (GridMap map : maps.fromId((int) cursorId)) {
            if (map.keyspace().size(partition) == 0 || !included.test(map)) {
                continue;
            }
            long id = map.keyspace().id();
            if (id != cursorId) {
                return id << ID_SHIFT;
            }
            long next = repairOf(partition).inspect(map.keyspace(), partition, cursor ^ (id << ID_SHIFT));
            return next == EntryRepair.DAMAGED
                    ? next
                    : next == Shard.END ? (id + 1) << ID_SHIFT : id << ID_SHIFT | next;
        }
        return Shard.END;
    }
}
