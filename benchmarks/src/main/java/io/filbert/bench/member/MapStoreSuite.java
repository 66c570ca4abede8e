package io.filbert.bench.member;

import com.hazelcast.core.HazelcastInstance;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Clients;
import io.filbert.bench.rig.Contestant;
import io.filbert.bench.rig.Grid;
import io.filbert.bench.rig.Load;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import io.filbert.memory.Affinity;
import io.filbert.memory.CpuSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Write-behind sets and read-through hits for each second of the members' CPU time. Each measurement of sets ends with a
 * flush, so it includes the work of emptying the queue.
 */
public final class MapStoreSuite extends Suite {

    private static final double TARGET = 3;
    private static final int WARM_UP_SECONDS = 14;

    private final int keys;
    private final int rounds;
    private final int seconds;
    private final int[] cpus = Affinity.allowedCpus().stream().toArray();
    private int seed;

    /** One product's members, each with the partitions that it owns, and a client to flush them. */
    private record Side(Contestant contestant, Grid grid, Map<Server, String> partitions, HazelcastInstance client)
            implements AutoCloseable {

        @Override
        public void close() {
            client.shutdown();
            grid.close();
        }

        @Override
        public String toString() {
            return contestant.toString();
        }
    }

    public MapStoreSuite(Rig rig) {
        super(rig);
        keys = options.choose(options.entries, 500_000, 10_000);
        rounds = options.rounds(3);
        seconds = options.seconds(2);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        report.paragraph(
                "Values of 100 B on %,d keys, 4 connections x 64 in flight to each member, which has one CPU; %d rounds of %d s."
                        + " The store does nothing, and has a write delay of 1 s with coalescing and batches of 1,000.",
                keys, rounds, seconds);
        for (int members = 1; members <= 2; members++) {
            List<Side> sides = new ArrayList<>();
            try {
                for (Contestant contestant : rig.contestants(Product.FILBERT, Product.HAZELCAST)) {
                    Report.progress("stores: warming up %d of %s", members, contestant);
                    sides.add(
                            contestant.equals(Contestant.FILBERT)
                                    ? start(contestant, members, false)
                                    : startAtItsBest(contestant, members));
                }
                compare(
                        members == 1 ? "write-behind sets on one member" : "write-behind sets with one backup",
                        sides,
                        0);
                if (members == 1) {
                    compare("read-through hits", sides, 1);
                }
            } finally {
                for (Side side : sides) {
                    side.close();
                }
            }
        }
    }

    /** Tries Hazelcast's sets with {@code offload} on, which is its default, and off, and starts it with the cheaper. */
    private Side startAtItsBest(Contestant contestant, int members) throws IOException, InterruptedException {
        double on = trial(contestant, members, true);
        double off = trial(contestant, members, false);
        report.paragraph(
                "On %d member(s), %s runs with `offload` %s. In a trial it made %.0f k sets per CPU-second with it on, and %.0f k with it off.",
                members, contestant, on > off ? "on" : "off", on, off);
        return start(contestant, members, on > off);
    }

    private double trial(Contestant contestant, int members, boolean offload) throws IOException, InterruptedException {
        try (Side side = start(contestant, members, offload)) {
            double before = cpuSeconds(side);
            return load(side, 0, 2 * seconds) / 1000 / (cpuSeconds(side) - before);
        }
    }

    private Side start(Contestant contestant, int members, boolean offload) throws IOException, InterruptedException {
        Grid grid = new Grid(rig, contestant, members);
        String store = IdleStore.class.getName();
        for (int i = 0; i < members; i++) {
            grid.add(grid.launch()
                    .on(CpuSet.of(cpus[i % cpus.length]))
                    .hazelcastHeapMib(2048)
                    .capacityMib(2048)
                    .userClass(IdleStore.class)
                    .yaml("map: {%s: {map-store: {class-name: %s, write-delay-seconds: 1, write-batch-size: 1000}}}"
                            .formatted(Clients.MAP, store))
                    .xml("""
                            <map name="%s"><map-store enabled="true">
                              <class-name>%s</class-name><offload>%s</offload>
                              <write-delay-seconds>1</write-delay-seconds><write-batch-size>1000</write-batch-size>
                            </map-store></map>""".formatted(Clients.MAP, store, offload)));
        }
        grid.awaitSafe();
        Map<Server, String> partitions = new LinkedHashMap<>();
        for (Server member : grid.members()) {
            partitions.put(member, grid.partitionsOf(member));
        }
        Side side = new Side(
                contestant,
                grid,
                partitions,
                Clients.connect(grid.members().get(0).port()));
        if (members == 1) {
            grid.members().get(0).load().keys(keys).preload();
        }
        load(side, members == 1 ? 0.5 : 0, options.warmUp(WARM_UP_SECONDS));
        return side;
    }

    private void compare(String what, List<Side> sides, double gets) throws IOException, InterruptedException {
        Results<Contestant> perCpuSecond = new Results<>();
        Results<Contestant> perSecond = new Results<>();
        for (int round = 0; round < rounds; round++) {
            for (Side side : Series.order(sides, round)) {
                Report.progress("%s, round %d: %s", what, round + 1, side);
                double before = cpuSeconds(side);
                double thousands = load(side, gets, seconds) / 1000;
                perCpuSecond.of(side.contestant).add(thousands / (cpuSeconds(side) - before));
                perSecond.of(side.contestant).add(thousands / seconds);
            }
        }
        Report.Table table =
                report.table("Server", "k " + what + ", per CPU-second", "Filbert's ratio", "k per second");
        for (Side side : sides) {
            Contestant each = side.contestant;
            table.row(
                    each,
                    perCpuSecond.of(each),
                    perCpuSecond.ratio(Contestant.FILBERT, each),
                    perSecond.of(each).median());
        }
        table.print();
        report.atLeast(
                what + " per CPU-second over those of Hazelcast",
                perCpuSecond.ratio(Contestant.FILBERT, Contestant.HAZELCAST),
                TARGET);
    }

    /** Loads each member with its own keys, waits until the store has every write, and returns the number of calls. */
    private double load(Side side, double gets, double duration) throws IOException, InterruptedException {
        CpuSet spare =
                Affinity.allowedCpus().minus(CpuSet.of(cpus[0], cpus[(side.partitions.size() - 1) % cpus.length]));
        List<Load> loads = new ArrayList<>();
        side.partitions.forEach((member, partitions) -> loads.add(member.load()
                .on(spare)
                .keys(keys)
                .with("--partitions", partitions, "--no-misses")
                .with("--gets", gets, "--seed", ++seed, "--duration", duration)));
        double calls = Load.sumTogether(loads, "ops");
        if (gets < 1) {
            side.client.getMap(Clients.MAP).flush();
            for (Server member : side.grid.members()) {
                if (member.product() == Product.FILBERT
                        && member.metrics().sum("filbert_map_store_writes_total") == 0) {
                    throw new IOException("no write has reached the store of " + side);
                }
            }
        }
        return calls;
    }

    private static double cpuSeconds(Side side) throws IOException {
        double sum = 0;
        for (Server member : side.grid.members()) {
            sum += member.process().cpuSeconds();
        }
        return sum;
    }
}
