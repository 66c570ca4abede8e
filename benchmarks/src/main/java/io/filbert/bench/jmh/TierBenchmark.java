package io.filbert.bench.jmh;

import io.filbert.server.tier.Movers;
import io.filbert.store.tier.DramTier;
import io.filbert.store.tier.Mover;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Puts of 100 B with Zipf keys into a store whose DRAM tier holds a fifth of the data. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class TierBenchmark {
    private static final int DRAWS = 1 << 25;

    @Param("/tmp")
    public String directory;

    @Param("2000000")
    public int keys;

    @Param({"false", "true"})
    public boolean background;

    private final int[] draws = new int[DRAWS];
    private FilbertEntries entries;
    private Movers movers;
    private int next;

    @Setup
    public void load() {
        DramTier.Settings settings =
                background ? DramTier.Settings.DEFAULT : new DramTier.Settings(DramTier.NewEntries.DRAM, 0, 0, null);
        entries = FilbertEntries.tiered(directory, 100, keys * 124L / 5, settings);
        movers = new Movers(entries.store(), new Mover.DropPolicy() {}, 1);
        for (int key = 0; key < keys; key++) {
            entries.put(key);
        }
        // With an exponent this near 1, the logarithm of a rank is close to uniform.
        SplittableRandom random = new SplittableRandom(1);
        Arrays.setAll(draws, i -> (int) Math.pow(1 + random.nextDouble() * (Math.pow(keys, 0.01) - 1), 100) - 1);
    }

    @Benchmark
    public void put() {
        entries.put(draws[next++ & (DRAWS - 1)]);
    }

    @TearDown
    public void close() {
        movers.close();
        entries.close();
    }
}
