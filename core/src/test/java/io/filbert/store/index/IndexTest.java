package io.filbert.store.index;

import static io.filbert.store.Serialized.number;
import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.filbert.store.Serialized;
import io.filbert.store.Shard;
import io.filbert.store.StoreRig;
import io.filbert.store.StoreRig.Memory;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IndexTest {
    @ParameterizedTest
    @ValueSource(ints = {1 << 10, 16 << 10, 1 << 20})
    void growsBySplittingAndShrinksAgain(int pageBytes) {
        int entries = 60_000;
        try (StoreRig rig = StoreRig.of(Memory.DRAM, 64 << 20, pageBytes, 1, 1)) {
            Keyspace keyspace = rig.addKeyspace();
            for (int i = 1; i <= entries; i++) {
                assertEquals(0, rig.put(keyspace, number(i), number(-i), Shard.NEXT_VERSION));
                if (i % 5000 == 0) {
                    assertThat((double) rig.store.indexBytes() / i).isBetween(8.0, pageBytes == 1 << 10 ? 13 : 11.0);
                }
            }
            assertThat(keyspace.tables[0].depth()).isGreaterThan(5);
            rig.checkInvariants();
            long grownBytes = rig.store.indexBytes();

            for (int i = 1; i <= entries; i++) {
                assertTrue(i % 20 == 0 || rig.remove(keyspace, number(i)));
            }
            rig.settle(false);
            rig.checkInvariants();
            assertThat(rig.store.indexBytes()).isLessThan(grownBytes / 3);
            for (int i = 1; i <= entries; i++) {
                assertArrayEquals(i % 20 == 0 ? number(-i) : null, rig.get(keyspace, number(i)));
                rig.remove(keyspace, number(i));
            }
            rig.checkAllFreed();
        }
    }

    /** As a migration delivers them, which makes runs as long as a segment. */
    @ParameterizedTest
    @ValueSource(ints = {1 << 10, 1 << 20})
    void keysThatComeInHashOrderAreAllFound(int pageBytes) {
        try (StoreRig rig = StoreRig.of(Memory.DRAM, 64 << 20, pageBytes, 1, 1)) {
            Keyspace keyspace = rig.addKeyspace();
            List<Integer> numbers = IntStream.range(0, 20_000)
                    .boxed()
                    .sorted(comparing(i -> rig.key(number(i)).hash(rig.store.hashSeed()), Long::compareUnsigned))
                    .toList();
            for (int stored = 0; stored < numbers.size(); stored++) {
                int next = numbers.get(stored);
                assertNull(rig.get(keyspace, number(next)));
                assertEquals(0, rig.put(keyspace, number(next), number(-next), Shard.NEXT_VERSION));
                int earlier = numbers.get(Math.max(0, stored - stored * 31 % 700));
                assertArrayEquals(number(-earlier), rig.get(keyspace, number(earlier)));
            }
            rig.checkInvariants();
            numbers.forEach(i -> assertArrayEquals(number(-i), rig.get(keyspace, number(i))));
        }
    }

    /** Only a faulty peer could send one, and the fuzzer did. */
    @ParameterizedTest
    @ValueSource(longs = {-3, -128, Long.MIN_VALUE})
    void aNegativeVersionDoesNotHideItsRecord(long version) {
        try (StoreRig rig = StoreRig.of(Memory.DRAM, 64 << 20, 16 << 10, 1, 1)) {
            Keyspace keyspace = rig.addKeyspace();
            rig.put(keyspace, number(1), number(2), version);

            assertArrayEquals(number(2), rig.get(keyspace, number(1)));
            rig.checkInvariants();
        }
    }

    /** Few distinct tags, at the edges too, give the long runs that real hashes almost never do. */
    @Property(seed = "3", tries = 300)
    void aSegmentKeepsItsOrderUpToTheLastSlot(@ForAll @IntRange(min = 4, max = 40) int capacity, @ForAll long seed) {
        Random random = new Random(seed);
        int[] tags = {0, 0xffff, random.nextInt(1 << 16), random.nextInt(1 << 16), random.nextInt(1 << 16)};
        long handle = Segment.handle(0, capacity, 0, 1 + random.nextInt(Segment.MAX_WIDTH));
        ByteBuffer segment = Serialized.littleEndian(new byte[Segment.bytes(Segment.words(handle))]);
        List<Long> slots = new ArrayList<>();
        for (int step = 0; step < 200; step++) {
            if (slots.isEmpty() || (slots.size() < capacity && random.nextInt(5) < 3)) {
                int tag = random.nextBoolean() ? tags[random.nextInt(tags.length)] : random.nextInt(1 << 16);
                slots.add(Segment.slot(tag, 4L * step));
                Segment.insert(segment, 0, handle, Segment.slot(tag, 4L * step));
            } else {
                long slot = slots.remove(random.nextInt(slots.size()));
                Segment.remove(segment, 0, handle, positionOf(segment, handle, slot));
            }
            assertEquals(slots.size(), Segment.count(segment, 0));
            assertEquals(slots.size(), Segment.extract(segment, 0, handle, new long[capacity * Segment.MAX_WIDTH]));
            slots.forEach(slot -> positionOf(segment, handle, slot));
        }
    }

    /** As after a migration. The keys that only one store has make its table deeper than the other's. */
    @ParameterizedTest
    @ValueSource(ints = {1, 7, 100})
    void aCursorGoesOnInAStoreWhoseTableGrewDifferently(int entriesPerStep) {
        int shared = 20_000;
        try (StoreRig shallow = StoreRig.of(Memory.DRAM, 16 << 20, 64 << 10, 1, 1);
                StoreRig deep = StoreRig.of(Memory.DRAM, 16 << 20, 1 << 10, 1, 1)) {
            List<StoreRig> rigs = List.of(shallow, deep);
            for (StoreRig rig : rigs) {
                Keyspace keyspace = rig.addKeyspace();
                for (int i = 0; i < (rig == deep ? 2 * shared : shared); i++) {
                    rig.put(keyspace, number(i), number(i), Shard.NEXT_VERSION);
                }
            }
            int[] visits = new int[2 * shared];
            Random random = new Random(entriesPerStep);
            for (long cursor = Shard.START; cursor != Shard.END; ) {
                StoreRig rig = rigs.get(random.nextInt(2));
                int[] left = {entriesPerStep};
                cursor = rig.scan(rig.keyspaces.get(0), 0, cursor, entry -> {
                    visits[(int) ByteBuffer.wrap(Serialized.keyOf(entry)).getLong(8)]++;
                    return --left[0] > 0;
                });
                assertThat(left[0]).as("visits beyond the last one wanted").isGreaterThan(-4);
            }
            assertThat(Arrays.copyOf(visits, shared)).containsOnly(1);
            assertThat(Arrays.stream(visits).max()).hasValue(1);
        }
    }

    @Test
    void aScanRefusesWhatIsNoCursor() {
        try (StoreRig rig = StoreRig.of(Memory.DRAM, 1 << 20, 1 << 10, 1, 1)) {
            Keyspace keyspace = rig.addKeyspace();
            LongStream.of(Shard.END, 1L << 40, Long.MIN_VALUE)
                    .forEach(cursor -> assertThatIllegalArgumentException()
                            .isThrownBy(() -> rig.scan(keyspace, 0, cursor, entry -> true)));
        }
    }

    @Test
    void aKeyWrappedBeforeTheSeedChangedIsStoredUnderTheNewSeed() {
        try (StoreRig rig = StoreRig.of(Memory.DRAM, 1 << 20, 1 << 10, 1, 1)) {
            Keyspace keyspace = rig.addKeyspace();
            Key early = rig.key(number(1));
            rig.store.adoptHashSeed(7);
            rig.store
                    .shardOf(0)
                    .put(keyspace, early, Serialized.asValue(number(2)), Shard.NEXT_VERSION, EntryMeta.NONE);
            assertThat(rig.get(keyspace, number(1))).isEqualTo(number(2));
            rig.checkInvariants();
        }
    }

    /** Looks a slot up as the index does. */
    private static int positionOf(ByteBuffer segment, long handle, long slot) {
        for (int position = Segment.seek(segment, 0, handle, Segment.tag(slot));
                position < Segment.capacity(handle);
                position++) {
            long found = Segment.get(segment, 0, handle, position);
            if (found == slot) {
                return position;
            }
            assertTrue(found != 0 && Segment.tag(found) == Segment.tag(slot), "the run of its tag holds the slot");
        }
        throw new AssertionError("the slot is lost");
    }
}
