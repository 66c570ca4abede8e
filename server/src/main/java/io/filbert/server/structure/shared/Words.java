package io.filbert.server.structure.shared;

import io.filbert.object.Effect;
import io.filbert.object.ObjectShard;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.object.StoredObject;
import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.engine.Entries;
import io.filbert.store.Shard;
import io.filbert.store.disk.OnDisk;
import io.filbert.store.index.Scanner;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One call's way to the numbered entries of a partition's objects, most of which are a few longs. It lasts for one hold of
 * the partition's lock. Each write is one effect, and so reaches a backup or a log whole or not at all.
 *
 * <pre>
 * | 0: 4 | format, big-endian: 4 | word, little-endian: 8 | ... |
 * </pre>
 */
public final class Words {
    private static final int FORMAT = 1;

    private record Found(StoredObject object, long number) {}

    private final ObjectShard shard;
    private final ItemKey keys;
    private final int partition;
    private final @Nullable UUID client;
    private final List<Found> found = new ArrayList<>();

    /** {@code keys} come from {@link ItemKey#byShard}. */
    public Words(ObjectStore objects, Function<Shard, ItemKey> keys, int partition, @Nullable UUID client) {
        shard = objects.shardOf(partition);
        this.keys = keys.apply(shard.shard());
        this.partition = partition;
        this.client = client;
    }

    /** An entry that the disk has lost counts as absent. Like the other methods, it may throw {@link OnDisk}. */
    public @Nullable EntryRecord find(StoredObject object, long number) {
        EntryRecord entry = findAny(object, number);
        return entry == null || entry.isUnknown() ? null : entry;
    }

    public long @Nullable [] read(StoredObject object, long number) {
        EntryRecord entry = find(object, number);
        if (entry == null) {
            return null;
        }
        ByteBuffer bytes = HeapMessageWriter.littleEndian(Entries.valueOf(entry));
        if (Data.type(bytes, 0) != FORMAT) {
            throw RequestException.unsupported("the format in which the " + object.objectName() + " is stored");
        }
        long[] words = new long[(bytes.limit() - Data.HEADER_BYTES) / Long.BYTES];
        bytes.position(Data.HEADER_BYTES).asLongBuffer().get(words);
        return words;
    }

    public Outcome write(StoredObject object, long number, long... words) {
        return put(object, number, valueOf(words));
    }

    /**
     * Like {@link #write}, for words that give something back and are as many as before. They are admitted as a removal is,
     * and so also when memory is full.
     */
    public Outcome overwrite(StoredObject object, long number, long... words) {
        return store(object, number, valueOf(words), 0);
    }

    public Outcome put(StoredObject object, long number, Value value) {
        return store(object, number, value, keys.of(partition, number).length() + value.length());
    }

    public Outcome remove(StoredObject object, long number) {
        EntryRecord old = findAny(object, number);
        Outcome admission = old == null ? Outcome.SKIPPED : shard.admit(object, partition, 0);
        if (old != null && admission == Outcome.APPLIED) {
            shard.remove(object, Effect.Kind.REMOVED, keys.of(partition, number), old, client);
        }
        return admission;
    }

    public static Value valueOf(long... words) {
        ByteBuffer bytes = HeapMessageWriter.littleEndian(new byte[Data.HEADER_BYTES + words.length * Long.BYTES]);
        bytes.putInt(Data.TYPE_OFFSET, Integer.reverseBytes(FORMAT));
        bytes.position(Data.HEADER_BYTES).asLongBuffer().put(words);
        return new Value().wrap(bytes, 0, bytes.limit());
    }

    private Outcome store(StoredObject object, long number, Value value, int admittedBytes) {
        Outcome admission = shard.admit(object, partition, admittedBytes);
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        EntryRecord old = findAny(object, number);
        return shard.put(object, Effect.Kind.UPDATED, keys.of(partition, number), value, EntryMeta.NONE, old, client)
                ? Outcome.APPLIED
                : Outcome.NEEDS_ROOM;
    }

    private @Nullable EntryRecord findAny(StoredObject object, long number) {
        found.add(new Found(object, number));
        try {
            return shard.shard().find(object.keyspace(), keys.of(partition, number));
        } catch (OnDisk missing) {
            // The call runs again from its start, and would miss each of its entries in turn unless they came together.
            Scanner scanner = shard.shard().scanner();
            found.forEach(each -> scanner.want(each.object.keyspace(), keys.of(partition, each.number)));
            scanner.requireWanted();
            throw missing;
        }
    }
}
