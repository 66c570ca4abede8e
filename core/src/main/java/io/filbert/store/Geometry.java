package io.filbert.store;

import io.filbert.store.alloc.Page;
import io.filbert.store.alloc.SizeClasses;
import io.filbert.store.index.SegmentHeap;

/**
 * The page size and shard count that suit a capacity.
 *
 * <p>Every shard keeps a partly filled page open for each size class in use. Large pages and many shards are faster, so
 * both are reduced only until those open pages, half empty on average, take at most 3% of the capacity.
 */
public record Geometry(int pageBytes, int shardCount) {
    private static final int MAX_PAGE_BYTES = 1 << 20;
    private static final int GOOD_PAGE_BYTES = 64 << 10;
    private static final int MIN_PAGE_BYTES = 16 << 10;
    private static final int SHARDS_PER_WORKER = 4;
    private static final int OPEN_PAGES_PERCENT = 3;

    /** The shard count is a multiple of {@code homeCount}, so that all home nodes get the same share. */
    public static Geometry of(long capacityBytes, int workerCount, int homeCount, int partitionCount) {
        int pageBytes = MAX_PAGE_BYTES;
        int wanted = workerCount == 1 ? 1 : Math.min(workerCount * SHARDS_PER_WORKER, partitionCount);
        int shards = Math.max(1, wanted / homeCount) * homeCount;
        long openBytesPerShard = openBytesPerShard(pageBytes);
        while (shards * openBytesPerShard > capacityBytes / 100 * OPEN_PAGES_PERCENT) {
            boolean hasSpareShards = shards - homeCount >= workerCount;
            if (pageBytes > GOOD_PAGE_BYTES || (pageBytes > MIN_PAGE_BYTES && !hasSpareShards)) {
                pageBytes /= 2;
                openBytesPerShard = openBytesPerShard(pageBytes);
            } else if (shards > homeCount) {
                shards -= homeCount;
            } else {
                break;
            }
        }
        return new Geometry(pageBytes, shards);
    }

    /** What the descriptions of so many bytes of pages take on the Java heap. The capacity has to cover it. */
    public long metadataBytes(long pagesBytes) {
        return pagesBytes / pageBytes * Page.JAVA_HEAP_BYTES;
    }

    /** Below this, the open pages of a store that uses all sizes would take half of it. */
    public long minCapacityBytes() {
        return 2L * shardCount * openBytesPerShard(pageBytes);
    }

    private static long openBytesPerShard(int pageBytes) {
        return (long) (new SizeClasses(pageBytes).count() + SegmentHeap.sizes(pageBytes).length) * pageBytes / 2;
    }
}
