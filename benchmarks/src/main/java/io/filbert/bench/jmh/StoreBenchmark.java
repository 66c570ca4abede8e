package io.filbert.bench.jmh;

import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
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

    @Setup
    public void fill() {
        entries = switch (table) {
            case FILBERT_DRAM -> new FilbertEntries(Kind.DRAM, directory, valueBytes);
            case FILBERT_PMEM -> new FilbertEntries(Kind.PMEM, directory, valueBytes);
            case CONCURRENT_HASH_MAP -> new HeapEntries(valueBytes);
            case CHRONICLE_MAP -> new ChronicleEntries(keys, valueBytes);
        };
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

    @Benchmark
    public void put() {
        entries.put(random.nextInt(keys));
    }
}
