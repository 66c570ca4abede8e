package io.filbert.map;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;

import io.filbert.map.lock.KeyLock;
import io.filbert.object.CopyBuffer;
import io.filbert.store.Shard;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.index.Scanner;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;

/**
 * Empties a map's partition without an effect, on owners and backups alike. Callers hold the shard's lock.
 *
 * <p>Usually the store drops the whole table at once. If an entry is locked it has to stay, and the others go one by one.
 */
final class MapClearing {
    private static final int BATCH_ENTRIES = 64;

    private final Maps maps;
    private final MapShard mapShard;
    private final Shard shard;
    private final CopyBuffer scratch = new CopyBuffer();

    MapClearing(Maps maps, MapShard mapShard) {
        this.maps = maps;
        this.mapShard = mapShard;
        shard = mapShard.shard();
    }

    /** Returns the number of entries that went. */
    long clear(GridMap map, int partition) {

        Collection<KeyLock> locks = mapShard.locks().table.all(map, partition);
        long entries = coverAnyEntry(map, locks)
                ? dropUnlocked(map, partition, locks)
                : shard.clear(map.keyspace(), partition);
        map.recount(partition);
        if (map.keyspace().size(partition) == 0) {
            mapShard.indexes().drop(map, partition);
        }

        return entries;
    }

    /** It has all the locked entries read from the disk together, before anything changes. */
    private boolean coverAnyEntry(GridMap map, Collection<KeyLock> locks) {
        Scanner scanner = shard.scanner();
        locks.forEach(lock -> scanner.want(map.keyspace(), keyOf(lock.key)));
        scanner.requireWanted();
        return locks.stream().anyMatch(lock -> lock.state != null && hasEntry(map, keyOf(lock.key)));
    }

    private long dropUnlocked(GridMap map, int partition, Collection<KeyLock> locks) {
        long seed = maps.store().hashSeed();
        long dropped = shard.discardAllBut(
                map.keyspace(),
                partition,
                locks.stream().mapToLong(lock -> keyOf(lock.key).hash(seed)));
        if (dropped > 0) {
            // Those were on disk and went unread, so their rows cannot be found. The indexes are built anew.
            mapShard.indexes().drop(map, partition);
        }
        List<byte[]> keys = new ArrayList<>();
        Predicate<EntryRecord> collect = entry -> {
            if (!mapShard.isLocked(map, entry)) {
                byte[] key = new byte[entry.keyLength()];
                entry.copyKey(littleEndian(key), 0);
                keys.add(key);
            }
            return keys.size() < BATCH_ENTRIES;
        };
        for (long cursor = Shard.START; cursor != Shard.END; keys.clear()) {
            cursor = shard.scanner().scan(map.keyspace(), partition, cursor, collect, unreadable -> {});
            keys.forEach(key -> mapShard.erase(map, keyOf(key)));
            dropped += keys.size();
        }
        return dropped;
    }

    private boolean hasEntry(GridMap map, Key key) {
        try {
            return shard.find(map.keyspace(), key) != null;
        } catch (DiskFault unreadable) {
            return true;
        }
    }

    private Key keyOf(byte[] serialized) {
        return scratch.keyOf(serialized, maps.store());
    }
}
