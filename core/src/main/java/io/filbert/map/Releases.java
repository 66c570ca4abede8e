package io.filbert.map;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The last release of each recent holder in each partition of a shard. A released lock is gone, but a client that missed
 * the reply repeats its call, possibly to a member that has only just copied the partition. Guarded by the shard's lock.
 */
final class Releases {
    private static final int MAX_REMEMBERED = 1024;

    /**
     * The call that released a lock, and the one before it, which usually took it. In a copy it is:
     *
     * <pre>
     * | client: 16 | thread: 8 | reference id: 8 | earlier reference id: 8 | map hash: 4 | key hash: 4 |
     * </pre>
     */
    record Release(Holder holder, long referenceId, long earlierReferenceId, int mapHash, int keyHash) {
        static final int BYTES = 6 * Long.BYTES;

        static Release read(ByteBuffer source, int offset) {
            UUID client = new UUID(source.getLong(offset), source.getLong(offset + 8));
            return new Release(
                    new Holder(client, source.getLong(offset + 16)),
                    source.getLong(offset + 24),
                    source.getLong(offset + 32),
                    source.getInt(offset + 40),
                    source.getInt(offset + 44));
        }

        void write(ByteBuffer target, int offset) {
            target.putLong(offset, holder.client().getMostSignificantBits());
            target.putLong(offset + 8, holder.client().getLeastSignificantBits());
            target.putLong(offset + 16, holder.thread());
            target.putLong(offset + 24, referenceId);
            target.putLong(offset + 32, earlierReferenceId);
            target.putInt(offset + 40, mapHash);
            target.putInt(offset + 44, keyHash);
        }
    }

    private record Place(int partition, Holder holder) {}

    /** Oldest first. */
    private final Map<Place, Release> releases = new LinkedHashMap<>();

    void add(int partition, Release release) {
        Place place = new Place(partition, release.holder);
        releases.remove(place);
        releases.put(place, release);
        if (releases.size() > MAX_REMEMBERED) {
            releases.remove(releases.keySet().iterator().next());
        }
    }

    @Nullable
    Release last(int partition, Holder holder) {
        return releases.get(new Place(partition, holder));
    }

    List<Release> in(int partition) {
        return releases.entrySet().stream()
                .filter(entry -> entry.getKey().partition == partition)
                .map(Map.Entry::getValue)
                .toList();
    }
}
