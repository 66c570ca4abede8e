package io.filbert.map.lock;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The latest releases in a shard, by holder and key. A released lock is gone, but a client that missed a reply repeats
 * its call, possibly to a member that has only just copied the partition, and the first attempt may yet arrive after
 * that. Guarded by the shard's lock.
 */
public final class RecentUnlocks {
    private static final int MAX_REMEMBERED = 1024;

    /**
     * The call that released a lock. In a copy it is:
     *
     * <pre>
     * | client: 16 | thread: 8 | reference id: 8 | map hash: 4 | key hash: 4 |
     * </pre>
     */
    public record Release(Holder holder, long referenceId, int mapHash, int keyHash) {
        static final int BYTES = 5 * Long.BYTES;

        public static Release read(ByteBuffer in) {
            return new Release(Holder.read(in), in.getLong(), in.getInt(), in.getInt());
        }

        public byte[] toBytes() {
            byte[] bytes = new byte[BYTES];
            holder.write(littleEndian(bytes))
                    .putLong(referenceId)
                    .putInt(mapHash)
                    .putInt(keyHash);
            return bytes;
        }
    }

    private record Id(int partition, Holder holder, int mapHash, int keyHash) {}

    /** Oldest first. */
    private final Map<Id, Release> releases = new LinkedHashMap<>();

    public void add(int partition, Release release) {
        Id id = new Id(partition, release.holder, release.mapHash, release.keyHash);
        releases.remove(id);
        releases.put(id, release);
        if (releases.size() > MAX_REMEMBERED) {
            releases.remove(releases.keySet().iterator().next());
        }
    }

    /** The reference id of a holder's last release of a key, or the least long if none is remembered. */
    long lastReferenceId(int partition, Holder holder, int mapHash, int keyHash) {
        Release last = releases.get(new Id(partition, holder, mapHash, keyHash));
        return last == null ? Long.MIN_VALUE : last.referenceId;
    }

    public List<Release> of(int partition, int mapHash) {
        return releases.entrySet().stream()
                .filter(entry -> entry.getKey().partition == partition && entry.getKey().mapHash == mapHash)
                .map(Map.Entry::getValue)
                .toList();
    }
}
