package io.filbert.bench.member;

import com.hazelcast.core.HazelcastInstance;
import io.filbert.bench.report.Report;
import io.filbert.bench.rig.Clients;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Metrics;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** A full member under shifting value sizes and times-to-live: does it refuse, grow or waste? */
public final class SoakSuite extends Suite {
    /** {@code livePercent} is the share of the cap that records and their index take. */
    private record Sample(double livePercent, double residentMib, double entries) {}

    private static final int CAPACITY_MIB = 128;
    private static final int PHASE_COUNT = 20;
    private static final int SAMPLES_PER_PHASE = 15;
    private static final int ROWS = 10;

    private final int seconds;
    private final List<Sample> samples = new ArrayList<>();

    public SoakSuite(Rig rig) {
        super(rig);
        seconds = options.choose(options.seconds, 600, 5);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        Launch launch = new Launch(rig, Product.FILBERT)
                .yaml("native-memory: {capacity: " + CAPACITY_MIB + " MB}")
                .yaml("map: {soak: {eviction: {eviction-policy: LRU}}}");
        try (Server server = launch.start()) {
            HazelcastInstance client = Clients.connect(server.port());
            try {
                SoakLoad load = new SoakLoad(client.getMap("soak"));
                soak(server, load);
                print(server.metrics(), load);
            } finally {
                client.shutdown();
            }
        }
    }

    private void soak(Server server, SoakLoad load) throws IOException, InterruptedException {
        for (long bytes = 0; bytes < (CAPACITY_MIB << 20) * 5L / 4; ) {
            bytes += load.write(SoakLoad.PHASES.get(0));
        }
        load.drain();
        long startNanos = System.nanoTime();
        int count = PHASE_COUNT * SAMPLES_PER_PHASE;
        for (int i = 0; i < count; i++) {
            SoakLoad.Phase phase = SoakLoad.PHASES.get(i / SAMPLES_PER_PHASE % SoakLoad.PHASES.size());
            while (Rig.secondsSince(startNanos) < (i + 1.0) * seconds / count) {
                load.burst(phase);
            }
            Sample sample = sample(server);
            samples.add(sample);
            if ((i + 1) % SAMPLES_PER_PHASE == 0) {
                Report.progress("soak: %.0f s, %s, %s", Rig.secondsSince(startNanos), phase, sample);
            }
        }
        load.drain();
    }

    private static Sample sample(Server server) throws IOException {
        Metrics metrics = server.metrics();
        double liveBytes = metrics.sum("filbert_store_record_bytes") + metrics.sum("filbert_store_index_bytes");
        return new Sample(
                100 * liveBytes / metrics.sum("filbert_heap_capacity_bytes"),
                server.residentBytes() / (double) (1 << 20),
                metrics.sum("filbert_entries"));
    }

    private void print(Metrics metrics, SoakLoad load) throws IOException {
        report.paragraph(
                "%d s on a member of %d MB with LRU: %,d writes, %,.0f evictions, %,.0f expirations, %,.0f requests parked.",
                seconds,
                CAPACITY_MIB,
                load.writes.get(),
                metrics.sum("filbert_map_evictions_total"),
                metrics.sum("filbert_map_expirations_total"),
                metrics.sum("filbert_requests_parked_total"));
        Report.Table table =
                report.table("Until second", "Most entries", "Least live, % of the cap", "Most resident, MiB");
        for (int row = 0; row < ROWS; row++) {
            table.row(
                    (row + 1) * seconds / ROWS,
                    most(row, row + 1, Sample::entries),
                    -most(row, row + 1, sample -> -sample.livePercent),
                    most(row, row + 1, Sample::residentMib));
        }
        table.print();
        double leastLive = -most(0, ROWS, sample -> -sample.livePercent);
        // The first three rows are one round of all phases, in which the JVM compiles and takes its buffers.
        double growth = 100 * (most(3, ROWS, Sample::residentMib) / most(0, 3, Sample::residentMib) - 1);
        report.atMost("refused writes and wrong reads", load.failures.doubleValue(), 0);
        report.atLeast("percent of the cap that is live in every sample", leastLive, 90);
        report.atMost("percent of resident memory above the first round's", growth, 2);
    }

    private double most(int fromRow, int toRow, ToDoubleFunction<Sample> figure) {
        return samples.subList(fromRow * samples.size() / ROWS, toRow * samples.size() / ROWS).stream()
                .mapToDouble(figure)
                .max()
                .orElseThrow();
    }
}
