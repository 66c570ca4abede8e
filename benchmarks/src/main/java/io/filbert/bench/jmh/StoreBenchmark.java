package io.filbert.bench.jmh;

import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Gets and overwrites of random entries, in one process and by one thread. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init")
public class StoreBenchmark {
    public enum Table {
        FILBERT_DRAM,
        FILBERT_BATCHES,
        FILBERT_PMEM,
        CONCURRENT_HASH_MAP,
        CHRONICLE_MAP
    }

    @Param
    public Table table;

    @Param("100")
    public int valueBytes;

    @Param("1000000")
    public int keys;

    @Param(".")
    public String directory;

    private final SplittableRandom random = new SplittableRandom(1);
    private Entries entries;
    private FilbertBatch batch;

    @Setup
    public void fill() {
        entries = switch (table) {
            case FILBERT_DRAM, FILBERT_BATCHES -> new FilbertEntries(Kind.DRAM, directory, valueBytes);
            case FILBERT_PMEM -> new FilbertEntries(Kind.PMEM, directory, valueBytes);
            case CONCURRENT_HASH_MAP -> new HeapEntries(valueBytes);
            case CHRONICLE_MAP -> new ChronicleEntries(keys, valueBytes);
        };
        if (entries instanceof FilbertEntries filbert) {
            batch = filbert.newBatch();
        }
        for (int number = 0; number < keys; number++) {
            entries.put(number);
        }
    }

    @TearDown
    public void close() {
        entries.close();
    }

    @Benchmark
    public void get() {
        entries.check(random.nextInt(keys));
    }

    /** Only Filbert has batches. */
    @Benchmark
    @OperationsPerInvocation(FilbertBatch.SIZE)
    public void getInBatches() {
        batch.run(random, keys, 0);
    }

    @Benchmark
    @OperationsPerInvocation(FilbertBatch.SIZE)
    public void putInBatches() {
        batch.run(random, keys, -1);
    }

    @Benchmark
    public void put() {
        entries.put(random.nextInt(keys));
    }
}
