package io.filbert.map;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The latest releases in a shard, by holder and key. A released lock is gone, but a client that missed a reply repeats
 * its call, possibly to a member that has only just copied the partition, and the first attempt may yet arrive after
 * that. Guarded by the shard's lock.
 */
final class Releases {
    private static final int MAX_REMEMBERED = 1024;

    /**
     * The call that released a lock. In a copy it is:
     *
     * <pre>
     * | client: 16 | thread: 8 | reference id: 8 | map hash: 4 | key hash: 4 |
     * </pre>
     */
    record Release(Holder holder, long referenceId, int mapHash, int keyHash) {
        static final int BYTES = 5 * Long.BYTES;

        static Release read(ByteBuffer source, int offset) {
            UUID client = new UUID(source.getLong(offset), source.getLong(offset + 8));
            return new Release(
                    new Holder(client, source.getLong(offset + 16)),
                    source.getLong(offset + 24),
                    source.getInt(offset + 32),
                    source.getInt(offset + 36));
        }

        void write(ByteBuffer target, int offset) {
            target.putLong(offset, holder.client().getMostSignificantBits());
            target.putLong(offset + 8, holder.client().getLeastSignificantBits());
            target.putLong(offset + 16, holder.thread());
            target.putLong(offset + 24, referenceId);
            target.putInt(offset + 32, mapHash);
            target.putInt(offset + 36, keyHash);
        }
    }

    private record Id(int partition, Holder holder, int mapHash, int keyHash) {}

    /** Oldest first. */
    private final Map<Id, Release> releases = new LinkedHashMap<>();

    void add(int partition, Release release) {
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

    List<Release> in(int partition) {
        return releases.entrySet().stream()
                .filter(entry -> entry.getKey().partition == partition)
                .map(Map.Entry::getValue)
                .toList();
    }
}
