package io.filbert.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AffinityTest {
    private final CpuSet allowed = Affinity.allowedCpus();
    private final int lastCpu = allowed.stream().max().orElseThrow();

    @AfterEach
    void unpin() {
        Affinity.unpin();
    }

    private static CpuSet maskInProcfs() throws IOException {
        return Files.readAllLines(Path.of("/proc/thread-self/status")).stream()
                .filter(line -> line.startsWith("Cpus_allowed_list:"))
                .map(line -> CpuSet.parse(line.substring(line.indexOf(':') + 1)))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void pinningMovesOnlyTheCallingThread() throws IOException {
        Affinity.pin(CpuSet.of(lastCpu));
        assertThat(maskInProcfs()).isEqualTo(CpuSet.of(lastCpu));
        assertThat(Affinity.currentCpu()).isEqualTo(lastCpu);
        assertThat(Affinity.currentNode())
                .isEqualTo(Topology.detect().nodeOfCpu(lastCpu))
                .isNotNegative();
        assertThat(Affinity.allowedCpus()).isEqualTo(allowed);
    }

    @Test
    void aThreadStartedByAPinnedOneCanRegainTheProcessMask() {
        Affinity.pin(CpuSet.of(lastCpu));
        CompletableFuture.runAsync(
                        () -> {
                            assertThat(Affinity.threadCpus()).isEqualTo(CpuSet.of(lastCpu));
                            Affinity.unpin();
                            assertThat(Affinity.threadCpus()).isEqualTo(allowed);
                        },
                        task -> new Thread(task).start())
                .join();
    }

    @Test
    void runOnRestoresTheMask() {
        Affinity.runOn(
                CpuSet.of(lastCpu), () -> assertThat(Affinity.currentCpu()).isEqualTo(lastCpu));
        assertThat(Affinity.threadCpus()).isEqualTo(allowed);
    }

    @Test
    void aCpuOutsideTheProcessMaskIsRefused() {
        assertThatThrownBy(() -> Affinity.pin(CpuSet.of(lastCpu, lastCpu + 1)))
                .isInstanceOf(MemoryException.class)
                .hasMessageContaining("the process may use only " + allowed);
    }
}
