package io.filbert.store;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.store.StoreRig.Memory;
import io.filbert.store.alloc.Bytes;
import io.filbert.store.index.Segment;
import io.filbert.store.index.Table;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys spread over hashes, and partitions over shards. */
class SpreadTest {
    private static final int KEYS = 1 << 16;
    private static final int BUCKET_BITS = 8;

    private static final List<IntFunction<byte[]>> SEQUENCES = List.of(
            i -> ByteBuffer.allocate(4).putInt(i).array(),
            i -> ByteBuffer.allocate(8).putLong(i).array(),
            i -> ByteBuffer.allocate(8).putLong((long) i << 40).array(),
            i -> ByteBuffer.allocate(40).putInt(17, i).array(),
            i -> Integer.toString(i).getBytes(US_ASCII),
            i -> ("customer:" + (1_000_000 + i)).getBytes(US_ASCII),
            i -> (i + ":a long suffix that every key has in common").getBytes(US_ASCII));

    @ParameterizedTest
    @ValueSource(longs = {0, 1, -1, 42, 0x5deece66d1234567L})
    void sequentialKeysFillAllTheBitsThatTheIndexUses(long seed) {
        for (int sequence = 0; sequence < SEQUENCES.size(); sequence++) {
            long[] hashes = IntStream.range(0, KEYS)
                    .mapToObj(SEQUENCES.get(sequence))
                    .mapToLong(key -> hash(seed, 1, key))
                    .sorted()
                    .toArray();
            assertThat(IntStream.range(1, KEYS).filter(i -> hashes[i] == hashes[i - 1]))
                    .as("collisions in sequence %d", sequence)
                    .isEmpty();
            for (int skipped = 0; skipped < Table.MAX_DEPTH + Segment.TAG_BITS; skipped += 4) {
                // With 255 degrees of freedom, chance exceeds 400 once in 60 million.
                assertThat(chiSquare(hashes, skipped))
                        .as("sequence %d, after %d bits", sequence, skipped)
                        .isLessThan(400);
            }
        }
    }

    @Test
    void everyBitOfAKeyCountsAndSoDoItsLengthTypeCodeAndSeed() {
        var hashes = LongStream.builder();
        for (int length = 0; length <= 50; length++) {
            hashes.add(hash(1, 0, new byte[length])).add(hash(1, 1, new byte[length]));
            hashes.add(hash(2, 0, new byte[length]));
            for (int bit = 0; bit < length * Byte.SIZE; bit++) {
                byte[] key = new byte[length];
                key[bit / Byte.SIZE] = (byte) (1 << (bit % Byte.SIZE));
                hashes.add(hash(1, 0, key));
            }
        }
        long[] all = hashes.build().toArray();
        assertThat(Arrays.stream(all).distinct().count()).isEqualTo(all.length);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 8, 16, 32, 64})
    void runsAndStridesOfPartitionsSpreadOverTheShards(int shards) {
        try (StoreRig rig = StoreRig.of(Memory.DRAM, 1 << 20, 1 << 10, shards, 271)) {
            for (int members = 1; members <= 5; members++) {
                int[] strided = new int[shards];
                int[] run = new int[shards];
                int owned = 271 / members;
                for (int i = 0; i < owned; i++) {
                    strided[rig.store.shardOf(i * members).number()]++;
                    run[rig.store.shardOf(270 - i).number()]++;
                }
                assertThat(Arrays.stream(run).max().orElseThrow()).isLessThanOrEqualTo(owned / shards + 2);
                assertThat(Arrays.stream(strided).max().orElseThrow()).isLessThanOrEqualTo(owned / shards + 3);
            }
        }
    }

    private static long hash(long seed, int typeCode, byte[] key) {
        return Bytes.hash(seed, typeCode, Serialized.littleEndian(key), 0, key.length);
    }

    private static double chiSquare(long[] hashes, int skippedBits) {
        int[] counts = new int[1 << BUCKET_BITS];
        for (long hash : hashes) {
            counts[(int) (hash << skippedBits >>> (Long.SIZE - BUCKET_BITS))]++;
        }
        double expected = (double) hashes.length / counts.length;
        return Arrays.stream(counts)
                .mapToDouble(count -> (count - expected) * (count - expected) / expected)
                .sum();
    }
}
