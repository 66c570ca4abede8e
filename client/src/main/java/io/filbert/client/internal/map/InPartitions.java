package io.filbert.client.internal.map;

import io.filbert.client.internal.serial.Identified;
import io.filbert.client.query.Predicate;
import io.filbert.client.serialization.PartitionAware;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A predicate for the partitions of some keys. */
public record InPartitions<K, V>(List<Object> keys, Predicate<K, V> target) implements Predicate<K, V> {
    public static <K, V> InPartitions<K, V> of(Set<?> keys, Predicate<K, V> target) {
        if (keys.isEmpty()) {
            throw new IllegalArgumentException("A partition predicate needs a key");
        }
        return new InPartitions<>(keys.stream().map(InPartitions::placing).toList(), target);
    }

    /** Inside a predicate a key has no partition hash, so what chooses its partition is sent instead. */
    private static Object placing(Object key) {
        Object chooser = key instanceof PartitionAware<?> aware ? aware.getPartitionKey() : null;
        return chooser == null ? key : chooser;
    }

    Predicate<K, V> toSend() {
        boolean single = keys.size() == 1;
        return new Identified<>(Identified.PREDICATES, single ? 16 : 21, out -> {
            out.writeObject(single ? keys.get(0) : new HashSet<>(keys));
            out.writeObject(target);
        });
    }
}
