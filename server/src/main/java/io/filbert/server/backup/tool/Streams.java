package io.filbert.server.backup.tool;

import io.filbert.server.backup.format.Chunk;
import io.filbert.server.backup.format.Mark;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which chunks go into the file. For each partition that is one stream without a gap, until another begins. So no
 * move, failure or lost answer can spoil the file; it only has the partition read again.
 */
final class Streams {
    private final @Nullable Stream[] byPartition;
    private final Set<Long> broken = new LinkedHashSet<>();
    private final BitSet begun = new BitSet();

    private int restarts;
    private long walkedChunks;

    private static final class Stream {
        final long id;
        int chunks;
        boolean walked;

        Stream(long id) {
            this.id = id;
        }
    }

    Streams(int partitionCount) {
        byPartition = new Stream[partitionCount];
    }

    /** Returns whether the chunk's records are to be written. */
    boolean accept(Chunk chunk) {
        int partition = chunk.partition();
        boolean hasRecords = chunk.records().hasRemaining();
        Stream stream = byPartition[partition];
        if (stream == null || stream.id != chunk.stream()) {
            if (chunk.number() > 0) {
                broken.add(chunk.stream());
            }
            if (chunk.number() > 0 || !hasRecords) {
                return false;
            }
            stream = new Stream(chunk.stream());
            byPartition[partition] = stream;
            restarts += begun.get(partition) ? 1 : 0;
            begun.set(partition);
        } else if (chunk.number() != stream.chunks) {
            broken.add(stream.id);
            byPartition[partition] = null;
            return false;
        }
        stream.chunks += hasRecords ? 1 : 0;
        walkedChunks += hasRecords && !stream.walked ? 1 : 0;
        stream.walked |= chunk.walked();
        return hasRecords;
    }

    /** For a backup that has let go of its members. The streams that follow count as first ones. */
    void forget() {
        Arrays.fill(byPartition, null);
        broken.clear();
        begun.clear();
    }

    /** The streams that have had a gap since the last call. */
    List<Long> takeBroken() {
        List<Long> ids = List.copyOf(broken);
        broken.clear();
        return ids;
    }

    int walkedPartitions() {
        return (int) Arrays.stream(byPartition)
                .filter(stream -> stream != null && stream.walked)
                .count();
    }

    /** It rises for as long as some walk goes on. */
    long walkedChunks() {
        return walkedChunks;
    }

    /** How often a partition was begun again. */
    int restarts() {
        return restarts;
    }

    /** Whether each partition has a mark, in the stream that is being written and not before what the file has. */
    boolean canReach(List<Mark> cut) {
        return cut.size() == byPartition.length
                && cut.stream().mapToInt(Mark::partition).distinct().count() == byPartition.length
                && cut.stream().allMatch(mark -> chunksOf(mark) >= 0 && chunksOf(mark) <= mark.chunks());
    }

    boolean hasReached(List<Mark> cut) {
        return canReach(cut) && cut.stream().allMatch(mark -> chunksOf(mark) == mark.chunks());
    }

    private int chunksOf(Mark mark) {
        Stream stream = byPartition[mark.partition()];
        return stream == null || stream.id != mark.stream() ? -1 : stream.chunks;
    }
}
