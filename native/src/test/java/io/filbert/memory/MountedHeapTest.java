package io.filbert.memory;

import static io.filbert.memory.HeapSpec.Strategy.NUMA_AWARE;
import static io.filbert.memory.HeapSpec.Strategy.ROUND_ROBIN;
import static io.filbert.memory.PageHeap.ANY_NODE;
import static io.filbert.memory.Units.KIB;
import static io.filbert.memory.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.memory.HeapSpec.Directory;
import io.filbert.memory.HeapSpec.Mode;
import io.filbert.memory.HeapSpec.Strategy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real libmemkind on ordinary directories, with a made-up topology. The lab tests do the same on DAX mounts. */
class MountedHeapTest {
    @TempDir
    Path root;

    private final List<String> warnings = new ArrayList<>();
    private FakeMachine machine;

    @BeforeEach
    void setUp() throws IOException {
        RealMemkind.require();
        machine = FakeMachine.twoSockets(root);
    }

    private Directory directory(String name, int node, long limitMib) throws IOException {
        return new Directory(Files.createDirectories(root.resolve(name)), node, limitMib * MIB);
    }

    private UnifiedHeap open(Strategy strategy, long capacityBytes, int pageBytes, Directory... directories) {
        HeapSpec spec = new HeapSpec(Mode.MOUNTED, capacityBytes, strategy, List.of(directories));
        return UnifiedHeap.open(spec, pageBytes, machine.topology(), warnings::add);
    }

    private static List<Integer> regionsOfNext(UnifiedHeap heap, int pages, int homeNode) {
        return IntStream.range(0, pages)
                .mapToObj(i -> Heaps.regionOf(heap, heap.take(homeNode)))
                .toList();
    }

    @Test
    void roundRobinAlternatesBlocksAndReachesTheCapacity() throws IOException {
        Directory a = directory("a", 0, 0);
        Directory b = directory("b", ANY_NODE, 0);
        try (UnifiedHeap heap = open(ROUND_ROBIN, 200 * MIB + 128 * KIB, 64 * KIB, a, b)) {
            assertThat(Heaps.fill(heap, 0)).hasSize(200 * 16 + 2);
            assertThat(IntStream.range(0, 201)).allMatch(block -> heap.regionOf(block) == block % 2);
            assertThat(RealMemkind.fileBytes(a.path())).isGreaterThanOrEqualTo(100 * MIB);
            assertThat(RealMemkind.fileBytes(b.path())).isGreaterThanOrEqualTo(100 * MIB);
            assertThat(heap.isDram()).isFalse();
        }
        assertThat(RealMemkind.fileBytes(a.path())).isZero();
        assertThat(a.path()).isEmptyDirectory();
        assertThat(warnings).hasSize(2).allMatch(warning -> warning.contains("not on a DAX mount"));
    }

    @Test
    void oneDirectoryReachesTheCapacity() throws IOException {
        try (UnifiedHeap heap = open(ROUND_ROBIN, 1001L * MIB, MIB, directory("a", ANY_NODE, 0))) {
            assertThat(Heaps.fill(heap, ANY_NODE)).hasSize(1001);
        }
    }

    @Test
    void aDirectoryLimitBoundsItsFileAndMostOfItIsUsable() throws IOException {
        for (int limitMib : new int[] {16, 32, 100, 256}) {
            Directory limited = directory("a", ANY_NODE, limitMib);
            try (UnifiedHeap heap = open(ROUND_ROBIN, 512 * MIB, MIB, limited)) {
                assertThat(Heaps.fill(heap, ANY_NODE).size()).isBetween(limitMib * 96 / 100 - 1, limitMib);
                assertThat(RealMemkind.fileBytes(limited.path())).isLessThanOrEqualTo(limited.capacityBytes());
            }
        }
        assertThat(warnings).anyMatch(warning -> warning.contains("room for 16 MiB, less than the capacity of 512"));
    }

    @Test
    void roundRobinOverflowsAndReturns() throws IOException {
        try (UnifiedHeap heap = open(ROUND_ROBIN, 64 * MIB, MIB, directory("a", 0, 2), directory("b", 1, 0))) {
            int first = heap.take(ANY_NODE);
            assertThat(regionsOfNext(heap, 7, ANY_NODE)).containsExactly(1, 0, 1, 1, 1, 1, 1);
            assertThat(heap.stats(0)).isEqualTo(stats(heap, 0, 2, 2, 2));
            assertThat(heap.stats(1)).isEqualTo(stats(heap, 1, 64, 6, 0));
            heap.give(first);
            assertThat(heap.take(ANY_NODE)).isEqualTo(first);
        }
    }

    private static UnifiedHeap.RegionStats stats(UnifiedHeap heap, int region, long room, long used, long overflows) {
        return new UnifiedHeap.RegionStats(heap.regions().get(region), room * MIB, used * MIB, used * MIB, overflows);
    }

    @Test
    void numaAwareStaysHomeThenOverflowsNearestFirst() throws IOException {
        Directory[] directories = {directory("a", 2, 2), directory("b", 0, 2), directory("c", 1, 2)};
        try (UnifiedHeap heap = open(NUMA_AWARE, 64 * MIB, MIB, directories)) {
            List<Integer> pages = Heaps.fill(heap, 1);
            assertThat(pages.stream().map(page -> Heaps.regionOf(heap, page))).containsExactly(2, 2, 1, 1, 0, 0);
            assertThat(heap.stats(2).overflows()).isEqualTo(4);

            pages.forEach(heap::give);
            assertThat(regionsOfNext(heap, 2, 1)).containsOnly(2);
            assertThat(regionsOfNext(heap, 4, 0)).containsExactly(1, 1, 0, 0);
            assertThat(IntStream.range(0, 3).map(heap::socketOf)).containsExactly(0, 0, 1);
        }
    }

    @Test
    void numaAwareSharesANodeBetweenItsDirectories() throws IOException {
        Directory[] directories = {directory("a", 0, 0), directory("b", 1, 0), directory("c", 0, 0)};
        try (UnifiedHeap heap = open(NUMA_AWARE, 64 * MIB, MIB, directories)) {
            assertThat(regionsOfNext(heap, 4, 0)).containsExactly(0, 2, 0, 2);
            assertThat(regionsOfNext(heap, 3, ANY_NODE)).containsExactly(0, 1, 2);
        }
    }

    @Test
    void theNodeIsDetectedAndAContradictionIsAWarning() throws IOException {
        machine.putOnNode(root, 1);
        try (UnifiedHeap heap = open(NUMA_AWARE, MIB, MIB, directory("a", ANY_NODE, 0), directory("b", 0, 0))) {
            assertThat(heap.regions()).extracting(PageHeap.Region::numaNode).containsExactly(1, 0);
        }
        assertThat(warnings).anyMatch(w -> w.contains("/b has numa-node 0, but the kernel puts it on node 1"));
    }

    @Test
    void directoriesOnOneFileSystemShareItsRoom() throws IOException {
        long capacityBytes = root.toFile().getUsableSpace() / 2 * 3;
        List<Directory> directories = List.of(directory("a", ANY_NODE, 0), directory("b", ANY_NODE, 0));
        UnifiedHeap.check(new HeapSpec(Mode.MOUNTED, capacityBytes, ROUND_ROBIN, directories), warnings::add);
        assertThat(warnings).anyMatch(warning -> warning.contains("less than the capacity"));
    }

    @Test
    void mistakesAreRefusedByName() throws IOException {
        Directory good = directory("good", 0, 0);
        Path link = Files.createSymbolicLink(root.resolve("link"), good.path());
        assertRefused("needs from 1 to 128 directories");
        assertRefused("/missing does not exist", good, new Directory(root.resolve("missing"), 0, 0));
        assertRefused("/file is not a directory", new Directory(Files.createFile(root.resolve("file")), 0, 0));
        assertRefused("/proc is not writable", new Directory(Path.of("/proc"), 0, 0));
        assertRefused("/good is listed twice", good, good);
        assertRefused("/link is listed twice: it is the same as", good, new Directory(link, 1, 0));
        assertRefused("/far has numa-node 7, but this machine's nodes are [0, 1, 2, 3]", directory("far", 7, 0));
        assertRefused("/lvm has no detectable NUMA node", directory("lvm", ANY_NODE, 0));
        assertRefused("/good needs a capacity of at least 1 MiB", new Directory(good.path(), 0, 1000));
        assertThat(good.path()).isEmptyDirectory();
    }

    private void assertRefused(String message, Directory... directories) {
        assertThatThrownBy(() -> open(NUMA_AWARE, 64 * MIB, MIB, directories))
                .isInstanceOf(MemoryException.class)
                .hasMessageContaining(message);
    }
}
