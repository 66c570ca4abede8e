package io.filbert.lab;

import static io.filbert.lab.Records.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.memory.MemoryKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The example with two ordinary directories, on this machine: what needs libmemkind, but neither DAX nor NUMA. */
@EndToEnd
class TwoDirectoriesIT {
    private Path small;
    private Path large;
    private MemberSpec spec;

    @BeforeEach
    void readExample(@TempDir Path root) throws IOException {
        assumeTrue(
                Checkout.inCi() || Boolean.getBoolean("filbert.test.requireMemkind") || MemoryKind.isMemkindAvailable(),
                "libmemkind is not installed");
        small = Files.createDirectory(root.resolve("small"));
        large = Files.createDirectory(root.resolve("large"));
        String example = Files.readString(Checkout.root().resolve("examples/two-directories.yaml"));
        String settings = example.split("\nfilbert:\n", 2)[1].indent(-2);
        spec = MemberSpec.filbert().settings(settings.replace("/tmp/filbert", root.toString()));
    }

    @Test
    void theDirectoriesFillEvenlyUntilTheSmallOneOverflows() throws IOException {
        try (MemberProcess member = spec.start();
                var records = new Records(member)) {
            var proc = new Proc(member.pid());
            assertThat(member.log()).contains(small + " is not on a DAX mount");
            records.add(16 * MIB);
            assertThat(Files.size(proc.pmemFile(small))).isPositive().isEqualTo(Files.size(proc.pmemFile(large)));

            records.add(100 * MIB);
            assertThat(Files.size(proc.pmemFile(small))).isBetween(28 * MIB, 32 * MIB);
            assertThat(Files.size(proc.pmemFile(large))).isGreaterThan(84 * MIB);
            Metrics metrics = Metrics.of(member);
            assertThat(metrics.sum("filbert_memory_overflows_total", "region", small.toRealPath()))
                    .isPositive();
            assertThat(metrics.sum("filbert_memory_overflows_total", "region", large.toRealPath()))
                    .isZero();
            assertThat(records.addUntilRefused(256 * MIB)).isGreaterThan(256 * MIB * 9 / 10);
        }
    }

    @Test
    void readsLeaveEveryPmemByteUnchanged() throws IOException {
        try (MemberProcess member = spec.start();
                var records = new Records(member)) {
            var proc = new Proc(member.pid());
            IMap<Integer, byte[]> map = records.map();
            records.add(8 * MIB);
            map.set(-1, new byte[1]);
            map.set(-2, new byte[3 << 20]);
            long checksum = proc.pmemChecksum(List.of(small, large));

            records.checkEvery(1);
            assertThat(map.getAll(Set.of(-1, -2, -3))).hasSize(2);
            assertThat(map.containsKey(-1)).isTrue();
            assertThat(map.containsValue(new byte[2])).isFalse();
            assertThat(map.getEntryView(-2).getValue()).hasSize(3 << 20);
            assertThat(map.entrySet()).hasSize(map.size());
            assertThat(map.iterator()).toIterable().hasSize(map.keySet().size());
            assertThat(proc.pmemChecksum(List.of(small, large))).isEqualTo(checksum);

            map.set(-1, new byte[] {1});
            assertThat(proc.pmemChecksum(List.of(small, large))).isNotEqualTo(checksum);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"TERM", "KILL"})
    void noFileIsLeftAfterASignal(String signal) throws IOException {
        try (MemberProcess member = spec.start()) {
            try (var records = new Records(member)) {
                records.add(8 * MIB);
            }
            assertThat(Files.size(new Proc(member.pid()).pmemFile(large))).isPositive();
            member.signal(signal);
            member.awaitExit();
            assertThat(member.log()).doesNotContain("SIGSEGV", "SIGBUS");
        }
        assertThat(small).isEmptyDirectory();
        assertThat(large).isEmptyDirectory();
    }
}
