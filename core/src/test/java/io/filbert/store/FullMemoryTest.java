package io.filbert.store;

import static io.filbert.store.Serialized.bytes;
import static io.filbert.store.Serialized.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.filbert.store.StoreRig.Memory;
import io.filbert.store.index.Keyspace;
import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FullMemoryTest {
    private static final long CAPACITY = 64 << 20;

    /** The attempt itself opens pages. If reclaiming those counted as progress, it would be made for ever. */
    @ParameterizedTest
    @EnumSource
    void aValueLargerThanTheHeapIsFinallyRefused(Memory memory) {
        try (StoreRig rig = StoreRig.of(memory, 1 << 20, 4 << 10, 2, 7)) {
            Keyspace keyspace = rig.addKeyspace();
            assertThat(rig.putReclaiming(keyspace, number(1), bytes(2 << 20, 0)))
                    .isEqualTo(Shard.NO_ROOM);
            rig.checkAllFreed();

            rig.putReclaiming(keyspace, number(1), number(2));
            assertThat(rig.putReclaiming(keyspace, number(1), bytes(2 << 20, 0)))
                    .isEqualTo(Shard.NO_ROOM);
            assertThat(rig.get(keyspace, number(1))).isEqualTo(number(2));
            rig.checkInvariants();
        }
    }

    /** The figure counts the slots and index of the entries that stayed, and only the user's bytes of the new ones. */
    @ParameterizedTest
    @CsvSource({
        "DRAM, 1,  300,  50, 1000000",
        "DRAM, 32, 300, 100, 1100",
        "DRAM, 32, 200,  50, 100000",
        "PMEM, 32, 300,  50, 4100"
    })
    void freedMemoryServesLargeValues(Memory memory, int workers, int smallBytes, int deletedPercent, int largeBytes) {
        assertThat(refill(memory, workers, smallBytes, deletedPercent, largeBytes))
                .isGreaterThanOrEqualTo(0.9);
    }

    static double refill(Memory memory, int workers, int smallBytes, int deletedPercent, int largeBytes) {
        Geometry geometry = Geometry.of(CAPACITY, workers, 1, 271);
        long pagesBytes = CAPACITY - (memory == Memory.DRAM ? geometry.metadataBytes(CAPACITY) : 0);
        try (StoreRig rig = new StoreRig(memory, pagesBytes, CAPACITY / 4, geometry, 271, 5)) {
            Keyspace keyspace = rig.addKeyspace();
            int small = fill(rig, keyspace, 0, smallBytes);
            Random random = new Random(largeBytes);
            BitSet kept = new BitSet();
            for (int i = 0; i < small; i++) {
                kept.set(i, random.nextInt(100) >= deletedPercent);
                assertTrue(kept.get(i) || rig.remove(keyspace, number(i)));
            }
            long keptBytes = rig.store.recordBytes() + (memory == Memory.DRAM ? rig.store.indexBytes() : 0);

            int large = fill(rig, keyspace, small, largeBytes);

            for (int i = 0; i < small + large; i += i < small ? 7 : 1) {
                byte[] expected = i >= small ? bytes(largeBytes, i) : kept.get(i) ? bytes(smallBytes, i) : null;
                assertArrayEquals(expected, rig.get(keyspace, number(i)));
            }
            rig.clear(keyspace);
            rig.checkAllFreed();
            return (double) (keptBytes + (long) large * (Long.BYTES + largeBytes)) / CAPACITY;
        }
    }

    /** Returns the number of entries before the first refusal. */
    private static int fill(StoreRig rig, Keyspace keyspace, int firstKey, int valueBytes) {
        int key = firstKey;
        while (rig.putReclaiming(keyspace, number(key), bytes(valueBytes, key)) != Shard.NO_ROOM) {
            key++;
        }
        return key - firstKey;
    }
}
