package io.filbert.persistence;

import io.filbert.persistence.log.FrameVisitor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The first pass over the log. It finds which records a {@link Replay} needs, by their {@linkplain RecordReader#place
 * places}. Once it has ended, any thread may read it.
 */
final class Survey implements FrameVisitor {
    /** Where an object's entries were last all removed, by partition, and where it was last destroyed in any. */
    static final class Ends {
        /** Most names that a log has seen end are those of queues, which lie in one partition. */
        private static final int MAX_SPARSE = 8;

        long destroyed;

        /** Pairs of a partition and its place, until there are too many. Then the places by partition. */
        private long[] emptied = {};

        private boolean dense;

        /** Is 0 if it never was. */
        long emptiedAt(int partition) {
            int at = indexOf(partition);
            return at < 0 ? 0 : emptied[at];
        }

        void noteEmptied(int partition, long place, int partitionCount) {
            if (indexOf(partition) < 0) {
                if (emptied.length < 2 * MAX_SPARSE) {
                    emptied = Arrays.copyOf(emptied, emptied.length + 2);
                    emptied[emptied.length - 2] = partition;
                } else {
                    long[] places = new long[partitionCount];
                    Arrays.setAll(places, this::emptiedAt);
                    emptied = places;
                    dense = true;
                }
            }
            emptied[indexOf(partition)] = place;
        }

        private int indexOf(int partition) {
            if (dense) {
                return partition;
            }
            for (int at = 0; at < emptied.length; at += 2) {
                if (emptied[at] == partition) {
                    return at + 1;
                }
            }
            return -1;
        }
    }

    // By partition: where its last complete copy begins and ends, or 0, and the address of the frame with the
    // beginning.
    final long[] copyBegins;
    final long[] copyEnds;
    final long[] bases;

    final Map<RecordReader.Name, Ends> ends = new HashMap<>();

    final Set<Long> damagedAddresses = new HashSet<>();

    boolean hasEffects;
    boolean clean;
    int largestFrameBytes;

    /** The time of day of the last section. */
    long lastMillis;

    /** The last damage that was found, if any. */
    @Nullable
    String damage;

    private final RecordReader reader;
    private final long[] openBegins;
    private final long[] openBases;
    private long damagePlace;

    Survey(int partitionCount, long startAddress) {
        reader = new RecordReader(partitionCount);
        copyBegins = new long[partitionCount];
        copyEnds = new long[partitionCount];
        bases = new long[partitionCount];
        openBegins = new long[partitionCount];
        openBases = new long[partitionCount];
        Arrays.fill(bases, startAddress);
    }

    /** Whether the log has a copy of the partition, and all that has happened to it since. */
    boolean isWhole(int partition) {
        return copyBegins[partition] > damagePlace;
    }

    /** The place at which the last frame ends. */
    long endPlace() {
        return reader.endOfFrame();
    }

    @Override
    public void frame(long address, ByteBuffer payload) {
        largestFrameBytes = Math.max(largestFrameBytes, payload.remaining());
        for (reader.wrap(payload); reader.nextSection(); ) {
            hasEffects |= (reader.flags & RecordFormat.HAS_EFFECTS) != 0;
            clean = (reader.flags & RecordFormat.STOP) != 0;
            lastMillis = reader.sectionMillis;
            while ((reader.flags & RecordFormat.HAS_BOUNDARIES) != 0 && reader.nextRecord()) {
                note(reader.partition, address);
            }
        }
    }

    @Override
    public void damage(long address, String what) {
        damage = what;
        damagedAddresses.add(address);
        damagePlace = reader.endOfFrame();
        clean = false;
        // A copy with a gap would replace an older one that has the entries in the gap.
        Arrays.fill(openBegins, 0);
    }

    private void note(int partition, long address) {
        if (reader.kind == RecordFormat.COPY_BEGIN) {
            openBegins[partition] = reader.place();
            openBases[partition] = address;
        } else if (reader.kind == RecordFormat.COPY_END && openBegins[partition] > 0) {
            copyBegins[partition] = openBegins[partition];
            bases[partition] = openBases[partition];
            copyEnds[partition] = reader.place();
        } else if (RecordFormat.leavesNoEntry(reader.kind)) {
            Ends ofObject = ends.computeIfAbsent(reader.readName(), name -> new Ends());
            ofObject.noteEmptied(partition, reader.place(), bases.length);
            if (reader.kind == RecordFormat.DESTROY) {
                ofObject.destroyed = reader.place();
            }
        }
    }
}
