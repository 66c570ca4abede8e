package io.filbert.lab;

import static io.filbert.lab.Records.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.filbert.e2e.harness.MemberProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.IntStream;

/** A NUMA-aware member with a DRAM tier in front of either kind of persistent memory. */
final class TierScenario {
    private static final String HITS = "filbert_tier_hits_total";

    private TierScenario() {}

    static void run(String persistentMemory) throws IOException {
        String settings = """
                native-memory:
                  capacity: 128 MB
                  dram-tier: {capacity: 32 MB}
                  persistent-memory: {enabled: true, allocation-strategy: NUMA_AWARE, %s}
                """.formatted(persistentMemory);
        try (MemberProcess member = Guest.startMember(settings);
                var records = new Records(member)) {
            // The probe takes one record from each MiB of PMem, and needs a hundred.
            records.add(140 * MIB);
            assertThat(Metrics.of(member).sum("filbert_tier_demotions_total", "tier", "dram"))
                    .isGreaterThan(1000);
            await().atMost(Duration.ofMinutes(2)).untilAsserted(() -> {
                double before = Metrics.of(member).sum(HITS, "tier", "dram");
                IntStream.range(0, 50).forEach(records::check);
                assertThat(Metrics.of(member).sum(HITS, "tier", "dram") - before)
                        .isEqualTo(50);
            });
            assertThat(Metrics.of(member).localShare())
                    .as("accesses to both tiers")
                    .isGreaterThanOrEqualTo(0.95);
            assertThat(Probe.localShare(Probe.sample(member, records), records))
                    .as("demoted entries")
                    .isGreaterThanOrEqualTo(0.95);
            assertThat(records.addUntilRefused(128 * MIB)).isGreaterThan(145 * MIB);
        }
    }
}
