package io.filbert.memory;

import static io.filbert.memory.Units.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.filbert.memory.HeapSpec.Directory;
import io.filbert.memory.HeapSpec.Mode;
import io.filbert.memory.HeapSpec.Strategy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is decided once per process, when the libraries load, so that each case needs a JVM of its own. */
class OwnProcessTest {
    @TempDir
    Path directory;

    @Test
    void dramNeedsNoMemkindAndLeavesNoFile() throws Exception {
        assertThat(run(Mode.DRAM, "-Dfilbert.memkind.library=libabsent.so", Map.of()))
                .isEqualTo("24 pages in [dram]");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aMissingMemkindIsRefusedByName() throws Exception {
        assertThat(run(Mode.MOUNTED, "-Dfilbert.memkind.library=libabsent.so", Map.of()))
                .contains("needs libmemkind", "libabsent.so")
                .hasLineCount(1);
    }

    @Test
    void dramNeedsNoBridge() throws Exception {
        assertThat(run(Mode.DRAM, "-Dfilbert.native.dir=" + directory.resolve("absent"), Map.of()))
                .isEqualTo("24 pages in [dram]");
    }

    @Test
    void anUnusableDirectoryForTheBridgeNamesTheProperty() throws Exception {
        assertThat(run(Mode.MOUNTED, "-Dfilbert.native.dir=" + directory.resolve("absent"), Map.of()))
                .contains("absent", "-Dfilbert.native.dir")
                .hasLineCount(1);
    }

    /** memkind can be told to treat an ordinary node as KMEM. */
    @Test
    void kmemWorksOnANamedNode() throws Exception {
        RealMemkind.require();
        try (MemoryKind dram = MemoryKind.dram(MIB)) {
            long address = dram.malloc(1);
            dram.view(address).put(0, (byte) 1);
            assumeTrue(System.getenv("CI") != null || dram.numaNodeOf(address) >= 0, "NUMA calls are forbidden");
        }
        assertThat(run(Mode.SYSTEM_MEMORY, "-ea", Map.of(Memkind.KMEM_NODES_VARIABLE, "0")))
                .isEqualTo("24 pages in [kmem-node0]");
    }

    private String run(Mode mode, String option, Map<String, String> environment) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + directory,
                        option,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Child.class.getName(),
                        mode.name())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().putAll(environment);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    static final class Child {
        private Child() {}

        public static void main(String[] arguments) {
            Mode mode = Mode.valueOf(arguments[0]);
            Path directory = Path.of(System.getProperty("java.io.tmpdir"));
            List<Directory> directories = mode == Mode.MOUNTED ? List.of(new Directory(directory, -1, 0)) : List.of();
            HeapSpec spec = new HeapSpec(mode, 24 * MIB, Strategy.ROUND_ROBIN, directories);
            try (UnifiedHeap heap = UnifiedHeap.open(spec, MIB, warning -> {})) {
                System.out.println(Heaps.fill(heap, 0).size() + " pages in "
                        + heap.regions().stream().map(PageHeap.Region::name).toList());
            } catch (MemoryException e) {
                System.out.println(e.getMessage());
            }
            if (mode == Mode.SYSTEM_MEMORY) {
                useKmemKind();
            }
        }

        private static void useKmemKind() {
            try (MemoryKind kind = MemoryKind.kmem(8 * MIB)) {
                long small = kind.malloc(100);
                kind.view(small).putInt(96, 5);
                long large = kind.realloc(small, 5 * MIB);
                assertThat(kind.view(large).getInt(96)).isEqualTo(5);
                assertThat(kind.numaNodeOf(large)).isZero();
                assertThat(MemoryKind.detect(large)).isSameAs(kind);
                assertThat(kind.malloc(5 * MIB)).isEqualTo(MemoryKind.NULL);
                assertThatIllegalArgumentException().isThrownBy(() -> kind.free(small));
            }
        }
    }
}
