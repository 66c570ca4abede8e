package io.filbert.object;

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
 * question: | fingerprint: 4 | type code: 1 | name |        little-endian
 * answer:   the put effects of that object's entries with the fingerprint
 * </pre>
 */
public final class Repairer {

    private static final int NAME_OFFSET = Integer.BYTES + 1;

    private final ObjectStore objects;

    public Repairer(ObjectStore objects) {
        this.objects = objects;
    }

    public EntryRepair repairOf(int partition) {
        return requireNonNull(objects.store().shardOf(partition).entryRepair());
    }

    /** This and the next two need an entry that is still present. */
    public StoredObject objectOf(Damage damage) {
        return objects.of(damage.keyspace());
    }

    public byte[] question(Damage damage) {
        byte[] name = objectOf(damage).nameBytes;
        byte[] question = new byte[NAME_OFFSET + name.length];
        littleEndian(question)
                .putInt(damage.fingerprint())
                .put(objectOf(damage).siblings.typeCode)
                .put(name);
        return question;
    }

    /** See {@link EntryRepair#restore}. */
    public boolean restore(Damage damage, ByteBuffer answer, IntPredicate hasRoom) {
        int partition = damage.partition();
        StoredObject object = objectOf(damage);
        EntryRepair entryRepair = repairOf(partition);
        List<EntryRepair.Offer> offers = new ArrayList<>();
        EffectReader reader = new EffectReader(objects);
        for (reader.wrap(answer); reader.next(); ) {
            if (reader.kind() != EffectFormat.PUT || reader.key().partition() != partition) {
                throw new IllegalArgumentException("A repair has an effect that was not asked for");
            }
            offers.add(entryRepair.offer(damage, reader.key(), reader.value, reader.version, reader.meta));
        }
        boolean restored = entryRepair.restore(damage, offers, hasRoom);
        object.repaired(partition);
        return restored;
    }

    /** Removes a backup's entry that its owner cannot supply. */
    public void discard(Damage damage) {
        StoredObject object = objectOf(damage);
        repairOf(damage.partition()).discard(damage);
        objects.shardOf(damage.partition()).erasedUnread(object, damage.partition());
        object.repaired(damage.partition());
    }

    /** Is empty if an entry in question is unreadable here too. May throw {@link OnDisk}, or an overloaded fault. */
    public byte[] answer(int partition, byte[] question) {
        if (question.length < NAME_OFFSET) {
            throw new IllegalArgumentException("A question of only " + question.length + " bytes");
        }
        ByteBuffer in = ByteBuffer.wrap(question).order(ByteOrder.LITTLE_ENDIAN);
        StoredObject object = objects.ofType(in.get(Integer.BYTES))
                .get(new NameKey().set(in, NAME_OFFSET, question.length - NAME_OFFSET));
        EffectWriter answer = new EffectWriter(0);
        try {
            objects.store()
                    .shardOf(partition)
                    .scanner()
                    .visitFingerprint(
                            object.keyspace(),
                            partition,
                            in.getInt(0),
                            entry -> answer.addEntry(object, entry, entry.readMeta(new EntryMeta())));
        } catch (DiskFault fault) {
            if (fault.overloaded) {
                throw fault;
            }
            return new byte[0];
        }
        return Arrays.copyOf(answer.effects, answer.length);
    }

    /** Like {@link EntryRepair#inspect}, for some objects one after another. The first cursor is 0. */
    public long inspect(int partition, long cursor, Predicate<StoredObject> included) {
        long cursorId = cursor >>> Replicator.ID_SHIFT;
        for (StoredObject object : objects.fromId((int) cursorId)) {
            if (object.keyspace().size(partition) == 0 || !included.test(object)) {
                continue;
            }
            long id = object.keyspace().id();
            if (id != cursorId) {
                return id << Replicator.ID_SHIFT;
            }
            long next = repairOf(partition).inspect(object.keyspace(), partition, cursor ^ (id << Replicator.ID_SHIFT));
            return next == EntryRepair.DAMAGED
                    ? next
                    : next == Shard.END ? (id + 1) << Replicator.ID_SHIFT : id << Replicator.ID_SHIFT | next;
        }
        return Shard.END;
    }
}
