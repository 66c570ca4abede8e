package io.filbert.memory;

import static io.filbert.memory.MemoryKind.NULL;
import static io.filbert.memory.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryKindTest {
    @TempDir
    Path directory;

    private MemoryKind open(String kind) {
        if (kind.equals("dram")) {
            return MemoryKind.dram(64 * MIB);
        }
        RealMemkind.require();
        return MemoryKind.pmem(directory, 64 * MIB);
    }

    @ParameterizedTest
    @ValueSource(strings = {"dram", "pmem"})
    void reallocKeepsContentsAndCountsBytes(String name) {
        try (MemoryKind kind = open(name)) {
            long address = kind.realloc(NULL, 100);
            kind.view(address).putLong(0, 42).putLong(92, 43);
            for (int bytes : new int[] {5000, 3 * MIB, 7 * MIB + 1, 100}) {
                address = kind.realloc(address, bytes);
                assertThat(kind.usedBytes()).isEqualTo(bytes);
                assertThat(kind.view(address).capacity()).isEqualTo(bytes);
                assertThat(kind.view(address).get(0)).isEqualTo((byte) 42);
                assertThat(kind.view(address).getLong(92)).isEqualTo(43);
                assertThat(MemoryKind.detect(address)).isSameAs(kind);
            }
            kind.free(address);
            kind.free(NULL);
            assertThat(kind.usedBytes()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"dram", "pmem"})
    void aFullKindGivesNullAndKeepsTheOldAllocation(String name) {
        try (MemoryKind kind = open(name)) {
            long address = kind.malloc(8);
            kind.view(address).putLong(0, 7);
            assertThat(kind.malloc(kind.capacityBytes())).isEqualTo(NULL);
            assertThat(kind.malloc(Long.MAX_VALUE)).isEqualTo(NULL);
            assertThat(kind.realloc(address, Long.MAX_VALUE)).isEqualTo(NULL);
            assertThat(kind.view(address).getLong(0)).isEqualTo(7);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"dram", "pmem"})
    void misuseThrows(String name) {
        try (MemoryKind kind = open(name);
                MemoryKind other = MemoryKind.dram(MIB)) {
            long live = kind.malloc(64);
            long freed = kind.malloc(4 * MIB);
            ByteBuffer freedView = kind.view(freed);
            kind.free(freed);
            for (long address : new long[] {freed, live + 8, 1, -1}) {
                assertThatIllegalArgumentException().isThrownBy(() -> MemoryKind.detect(address));
            }
            for (long address : new long[] {freed, live + 8, 1, -1, other.malloc(64)}) {
                assertThatIllegalArgumentException().isThrownBy(() -> kind.free(address));
                assertThatIllegalArgumentException().isThrownBy(() -> kind.realloc(address, 8));
                assertThatIllegalArgumentException().isThrownBy(() -> kind.view(address));
            }
            assertThatIllegalArgumentException().isThrownBy(() -> kind.malloc(-1));
            assertThatIllegalArgumentException().isThrownBy(() -> kind.realloc(live, 0));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> freedView.get(0));

            ByteBuffer liveView = kind.view(live);
            kind.close();
            assertThatIllegalStateException().isThrownBy(() -> kind.malloc(8));
            assertThatIllegalStateException().isThrownBy(() -> kind.free(live));
            assertThatIllegalArgumentException().isThrownBy(() -> MemoryKind.detect(live));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> liveView.get(0));
        }
    }

    @Test
    void largeDramIsAlignedForHugePages() {
        try (MemoryKind kind = open("dram")) {
            assertThat(kind.malloc(2 * MIB) % (2 * MIB)).isZero();
            assertThat(kind.malloc(3 * MIB + 1) % (2 * MIB)).isZero();
        }
    }

    @Test
    void pmemLiesInANamelessFileThatCloseRemoves() throws IOException {
        RealMemkind.require();
        Path unusual = Files.createDirectory(directory.resolve("a b"));
        try (MemoryKind kind = MemoryKind.pmem(unusual, 64 * MIB)) {
            kind.malloc(10 * MIB);
            assertThat(RealMemkind.fileBytes(unusual)).isBetween(10L * MIB, 64L * MIB);
            assertThat(unusual).isEmptyDirectory();
        }
        assertThat(RealMemkind.fileBytes(unusual)).isZero();
    }

    /** This pattern crashes memkind unless hog is set, and starves other threads unless there is one arena. */
    @Test
    void twoPmemKindsCanBeFilledAndEmptiedAgainFromAnyThread() {
        try (MemoryKind first = open("pmem");
                MemoryKind second = open("pmem")) {
            int blocks = fillAndEmpty(first, second);
            assertThat(blocks).isGreaterThan(100);
            for (int round = 0; round < 8; round++) {
                CompletableFuture<Integer> refill =
                        CompletableFuture.supplyAsync(() -> fillAndEmpty(first, second), r -> new Thread(r).start());
                assertThat(refill.join()).isEqualTo(blocks);
            }
        }
    }

    private static int fillAndEmpty(MemoryKind... kinds) {
        List<Long> addresses = new ArrayList<>();
        while (true) {
            MemoryKind kind = kinds[addresses.size() % kinds.length];
            long address = kind.malloc(MIB);
            if (address == NULL) {
                break;
            }
            assertThat(MemoryKind.detect(address)).isSameAs(kind);
            addresses.add(address);
        }
        addresses.forEach(address -> MemoryKind.detect(address).free(address));
        return addresses.size();
    }
}
