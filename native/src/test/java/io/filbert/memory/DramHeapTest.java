package io.filbert.memory;

import static io.filbert.memory.PageHeap.ANY_NODE;
import static io.filbert.memory.PageHeap.NO_PAGE;
import static io.filbert.memory.Units.KIB;
import static io.filbert.memory.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.memory.HeapSpec.Mode;
import io.filbert.memory.HeapSpec.Strategy;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DramHeapTest {
    @TempDir
    Path root;

    private final List<String> warnings = new ArrayList<>();

    private UnifiedHeap open(long capacityBytes, int pageBytes) {
        return UnifiedHeap.open(HeapSpec.dram(capacityBytes), pageBytes, warnings::add);
    }

    private UnifiedHeap openOnTwoSockets(long capacityBytes, int pageBytes) throws IOException {
        HeapSpec spec = new HeapSpec(Mode.DRAM, capacityBytes, Strategy.NUMA_AWARE, List.of());
        return UnifiedHeap.open(spec, pageBytes, FakeMachine.twoSockets(root).topology(), warnings::add);
    }

    @ParameterizedTest
    @CsvSource({"1024,1024", "5000,1024", "2097152,65536", "7777777,4096", "71303169,1048576"})
    void theWholeCapacityIsUsableDownToThePage(long capacityBytes, int pageBytes) {
        try (UnifiedHeap heap = open(capacityBytes, pageBytes)) {
            int expected = (int) (capacityBytes / pageBytes);
            assertThat(heap.stats(0).reservedBytes()).isZero();
            for (int round = 0; round < 2; round++) {
                List<Integer> pages = Heaps.fill(heap, ANY_NODE);
                assertThat(pages).hasSize(expected).allMatch(page -> page < expected);
                assertThat(heap.pagesInUse()).isEqualTo(expected);
                assertThat(heap.stats(0).reservedBytes()).isEqualTo((long) expected * pageBytes);
                pages.forEach(heap::give);
                assertThat(heap.stats(0).usedBytes()).isZero();
            }
            assertThat(heap.isDram()).isTrue();
            assertThat(warnings).isEmpty();
        }
    }

    @Test
    void freedPagesGoBeforeNewBlocks() {
        try (UnifiedHeap heap = open(64 * MIB, MIB)) {
            int first = heap.take(ANY_NODE);
            heap.take(ANY_NODE);
            heap.give(first);
            assertThat(heap.take(ANY_NODE)).isEqualTo(first);
            assertThat(heap.stats(0).reservedBytes()).isEqualTo(2 * MIB);
        }
    }

    @Test
    void theCapacityCanGrowAndShrink() {
        try (UnifiedHeap heap = open(5 * MIB, 64 * KIB)) {
            List<Integer> pages = new ArrayList<>(Heaps.fill(heap, ANY_NODE));
            heap.resize(heap.maxCapacityBytes());
            pages.addAll(Heaps.fill(heap, ANY_NODE));
            assertThat(pages).hasSize(640).doesNotHaveDuplicates();
            pages.forEach(page -> Heaps.stamp(heap, page, 7));

            heap.resize(4 * MIB);
            pages.stream().filter(page -> page % 20 != 0).forEach(heap::give);
            assertThat(Heaps.fill(heap, ANY_NODE)).hasSize((int)
                    (64 - pages.stream().filter(page -> page % 20 == 0).count()));
            heap.resize(4 * MIB);
            assertThat(heap.stats(0).reservedBytes()).isEqualTo(4 * MIB);
            assertThat(pages).filteredOn(page -> page % 20 == 0).allMatch(page -> Heaps.isStamped(heap, page, 7));

            heap.resize(8 * MIB);
            assertThat(Heaps.fill(heap, ANY_NODE)).hasSize(64).noneMatch(page -> Heaps.isStamped(heap, page, 7));
            assertThatIllegalArgumentException().isThrownBy(() -> heap.resize(41 * MIB));
        }
    }

    @Test
    void manyBlocksNeedFewMappings() throws IOException {
        Path maps = Path.of("/proc/self/maps");
        int before = Files.readAllLines(maps).size();
        try (UnifiedHeap heap = open(8192L * MIB, MIB)) {
            assertThat(IntStream.range(0, 8192).map(i -> heap.take(ANY_NODE))).doesNotContain(NO_PAGE);
            assertThat(Files.readAllLines(maps).size() - before).isLessThan(256);
        }
    }

    @Test
    void numaAwareDramHasARegionPerSocket() throws IOException {
        try (UnifiedHeap heap = openOnTwoSockets(8 * MIB, MIB)) {
            assertThat(heap.regions()).extracting(PageHeap.Region::numaNode).containsExactly(0, 1);
            assertThat(Heaps.regionOf(heap, heap.take(0))).isEqualTo(0);
            assertThat(Heaps.fill(heap, 1).stream().map(page -> Heaps.regionOf(heap, page)))
                    .containsExactly(1, 1, 1, 1, 1, 1, 0);
            assertThat(heap.stats(1).overflows()).isEqualTo(1);
        }
    }

    @Test
    void threadsNeverShareAPageAndLoseNone() throws IOException {
        long capacityBytes = 41 * MIB + 192 * KIB;
        try (UnifiedHeap heap = openOnTwoSockets(capacityBytes, 64 * KIB)) {
            IntStream.range(0, 6)
                    .mapToObj(id -> CompletableFuture.runAsync(() -> churn(heap, id), r -> new Thread(r).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
            assertThat(heap.pagesInUse()).isZero();
            assertThat(Heaps.fill(heap, 0)).hasSize((int) (capacityBytes / heap.pageBytes()));
        }
    }

    private static void churn(UnifiedHeap heap, int id) {
        Random random = new Random(id);
        ArrayDeque<Integer> held = new ArrayDeque<>();
        for (int step = 0; step < 50_000 || !held.isEmpty(); step++) {
            int page = step < 50_000 && random.nextInt(5) < 3 ? heap.take(id % 3 - 1) : NO_PAGE;
            if (page != NO_PAGE) {
                Heaps.stamp(heap, page, id);
                held.add(page);
            } else if (!held.isEmpty()) {
                assertThat(Heaps.isStamped(heap, held.peek(), id)).isTrue();
                heap.give(held.remove());
            }
        }
    }

    @Test
    void misuseThrows() {
        assertThatIllegalArgumentException().isThrownBy(() -> open(MIB, 3000));
        assertThatIllegalArgumentException().isThrownBy(() -> open(MIB, 512));
        assertThatThrownBy(() -> open(0, KIB)).isInstanceOf(MemoryException.class);
        assertThatThrownBy(() -> open(1000, KIB)).hasMessageContaining("too small");
        assertThatThrownBy(() -> open(4L << 40, KIB)).hasMessageContaining("too large");

        UnifiedHeap heap = open(8 * MIB, 64 * KIB);
        int page = heap.take(ANY_NODE);
        ByteBuffer block = heap.block(0);
        heap.give(page);
        for (int wrong : new int[] {page, -1, 100, 1_000_000}) {
            assertThatIllegalArgumentException().isThrownBy(() -> heap.give(wrong));
        }
        heap.close();
        heap.close();
        assertThatIllegalStateException().isThrownBy(() -> heap.take(ANY_NODE));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> block.get(0));
    }

    @Test
    void moreThanTheMachineHasIsAWarning() throws IOException {
        openOnTwoSockets(4096L * MIB, MIB).close();
        assertThat(warnings).singleElement().asString().contains("4 GiB exceeds the machine's 3 GiB");
    }
}
