package io.filbert.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.filbert.store.alloc.SizeClasses;
import io.filbert.store.index.SegmentHeap;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class GeometryTest {
    @Property(seed = "4", tries = 400)
    void openPagesTakeAtMostThreePercent(
            @ForAll @IntRange(min = 64, max = 127) int mebibytes,
            @ForAll @IntRange(max = 14) int doublings,
            @ForAll @IntRange(min = 1, max = 256) int workers,
            @ForAll @IntRange(min = 1, max = 2) int homes) {
        long capacity = (long) mebibytes << 20 << doublings;
        Geometry geometry = Geometry.of(capacity, workers, homes, 271);
        int pageBytes = geometry.pageBytes();
        long openPages = (long) new SizeClasses(pageBytes).count() + SegmentHeap.sizes(pageBytes).length;

        assertThat(geometry.shardCount() * openPages * pageBytes / 2).isLessThanOrEqualTo(capacity * 3 / 100);
        assertThat(geometry.shardCount()).isBetween(homes, 271);
        assertThat(geometry.shardCount() % homes).isZero();
        assertThat(geometry.metadataBytes(capacity)).isLessThan(capacity / 100);
    }

    @Test
    void aLargeMemberHasSeveralShardsForEachWorker() {
        assertThat(Geometry.of(64L << 30, 16, 2, 271).shardCount()).isGreaterThan(2 * 16);
    }

    @ParameterizedTest
    @MethodSource("pageSizes")
    void everyLengthGetsTheSmallestSlotThatHoldsIt(int pageBytes) {
        SizeClasses sizes = new SizeClasses(pageBytes);
        for (int bytes = 1; bytes <= sizes.maxSlotBytes(); bytes++) {
            int sizeClass = sizes.classOf(bytes);
            assertTrue(sizes.slotBytes(sizeClass) >= bytes);
            assertTrue(sizeClass == 0 || sizes.slotBytes(sizeClass - 1) < bytes);
            assertTrue(sizes.slotBytes(sizeClass) <= Math.max(16, bytes + 4 + bytes / 8), "it wastes little");
        }
        for (int sizeClass = 0; sizeClass < sizes.count(); sizeClass++) {
            int slotBytes = sizes.slotBytes(sizeClass);
            int slots = sizes.slotsFor(slotBytes);
            assertThat(slotBytes % SizeClasses.ALIGNMENT).isZero();
            assertThat(slots * slotBytes + SizeClasses.bitmapBytes(slots)).isLessThanOrEqualTo(pageBytes);
        }
        assertThat(SegmentHeap.sizes(pageBytes)).isSorted().doesNotHaveDuplicates();
    }

    static IntStream pageSizes() {
        return IntStream.rangeClosed(10, 20).map(shift -> 1 << shift);
    }
}
