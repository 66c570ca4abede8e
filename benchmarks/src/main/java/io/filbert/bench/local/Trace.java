package io.filbert.bench.local;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;

/** A named sequence of keys. Generated ones are seeded, and scale with the cache that they are for. */
record Trace(String name, Source source) {
    private static final int KEYS_PER_ENTRY = 50;
    private static final long FNV_BASIS = 0xcbf29ce484222325L;
    private static final long FNV_PRIME = 0x100000001b3L;

    interface Source {
        void play(LongConsumer keys) throws IOException;
    }

    static List<Trace> generated(int entries, long requests) {
        int keys = Math.multiplyExact(KEYS_PER_ENTRY, entries);
        Zipf steep = new Zipf(keys, 0.99);
        Zipf flat = new Zipf(keys, 0.8);
        Zipf recent = new Zipf(2 * entries, 0.6);
        SplittableRandom random = new SplittableRandom(1);
        return List.of(
                of("Zipf 0.99", requests, i -> steep.next(random)),
                of("Zipf 0.8", requests, i -> flat.next(random)),
                of("Loop of 1.25 caches", requests, i -> i % (entries + entries / 4)),
                of("Loop of 3 caches", requests, i -> i % (3L * entries)),
                of("Zipf 0.99 and scans", requests, i -> i / (2L * entries) % 4 == 3 ? keys + i : steep.next(random)),
                of("Zipf 0.99, changing", requests, i -> i / (25L * entries) * keys + steep.next(random)),
                of("Newest first", requests, i -> i / 4 - recent.next(random)));
    }

    /** Each line that is not blank is a key. Keys are told apart by a hash of 64 bits. */
    static Trace read(Path file) {
        return new Trace(file.toString().replace("|", "\\|"), keys -> {
            if (!Files.isReadable(file)) {
                throw new IOException("cannot read the trace " + file);
            }
            try (BufferedReader lines = Files.newBufferedReader(file, ISO_8859_1)) {
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    if (!line.isBlank()) {
                        keys.accept(hash(line.strip()));
                    }
                }
            }
        });
    }

    private static Trace of(String name, long requests, LongUnaryOperator keyOfRequest) {
        return new Trace(name, keys -> {
            for (long i = 0; i < requests; i++) {
                keys.accept(keyOfRequest.applyAsLong(i));
            }
        });
    }

    private static long hash(String key) {
        long hash = FNV_BASIS;
        for (int i = 0; i < key.length(); i++) {
            hash = (hash ^ key.charAt(i)) * FNV_PRIME;
        }
        return hash;
    }

    private static final class Zipf {
        private final double[] cumulative;

        Zipf(int keys, double exponent) {
            cumulative = new double[keys];
            Arrays.setAll(cumulative, rank -> Math.pow(rank + 1, -exponent));
            for (int rank = 1; rank < keys; rank++) {
                cumulative[rank] += cumulative[rank - 1];
            }
        }

        long next(SplittableRandom random) {
            int found = Arrays.binarySearch(cumulative, random.nextDouble(cumulative[cumulative.length - 1]));
            return found >= 0 ? found : -found - 1;
        }
    }
}
