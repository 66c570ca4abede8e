package io.filbert.server.structure.shared;

import io.filbert.object.ReplicaSettings;
import io.filbert.object.StoredObject;
import io.filbert.store.Shard;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * An object whose entries are items under rising numbers, which every replica keeps in order. Clients choose its partition,
 * so what it keeps beside its entries goes by partition, under that partition's lock, although only one is ever in use.
 */
public abstract class NumberedObject extends StoredObject {
    private final Function<Shard, ItemKey> keys;
    private final Map<Integer, ItemNumbers> numbers = new ConcurrentHashMap<>(2);

    /** {@code keys} come from {@link ItemKey#byShard}. */
    protected NumberedObject(Identity identity, ReplicaSettings settings, Function<Shard, ItemKey> keys) {
        super(identity, settings);
        this.keys = keys;
    }

    public final long size(int partition) {
        return keyspace().size(partition);
    }

    /** They can include some whose entry a repair has discarded. */
    public final ItemNumbers numbers(int partition) {
        return numbers.computeIfAbsent(partition, unused -> new ItemNumbers());
    }

    /** The partitions that may have items. A live view, which needs no lock. */
    public final Set<Integer> partitions() {
        return Collections.unmodifiableSet(numbers.keySet());
    }

    public final ItemKey keysOf(Shard shard) {
        return keys.apply(shard);
    }

    @Override
    protected long store(Shard shard, Key key, Value value, long version, EntryMeta meta) {
        long number = keysOf(shard).numberOf(key);
        long stored = super.store(shard, key, value, version, meta);
        if (stored >= 0) {
            numbers(key.partition()).add(number);
        }
        return stored;
    }

    @Override
    protected void erase(Shard shard, Key key) {
        long number = keysOf(shard).numberOf(key);
        super.erase(shard, key);
        if (size(key.partition()) == 0) {
            numbers.remove(key.partition());
        } else {
            numbers(key.partition()).remove(number);
        }
    }

    @Override
    protected long clear(Shard shard, int partition) {
        numbers.remove(partition);
        return super.clear(shard, partition);
    }

    @Override
    protected void saveDerived(ImageOutput out) throws IOException {
        out.writeInt(numbers.size());
        for (var ofPartition : numbers.entrySet()) {
            out.writeInt(ofPartition.getKey());
            ofPartition.getValue().save(out);
        }
    }

    @Override
    protected void loadDerived(ImageInput in) throws IOException {
        for (int count = in.readInt(); count > 0; count--) {
            numbers(in.readInt()).load(in);
        }
    }
}
