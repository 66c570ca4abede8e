package io.filbert.e2e.image;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Seeded writes and removals of many sizes, and what they should leave. */
final class Churn {
    private static final int BATCH = 1000;

    private final Random random = new Random(1);
    private final Map<Integer, Integer> seeds = new HashMap<>();
    private final int keys;

    /** A value has about 1 KB. */
    Churn(int keys) {
        this.keys = keys;
    }

    void write(Client client) {
        IMap<Integer, byte[]> map = client.map("churn");
        for (int done = 0; done < keys; done += BATCH) {
            Map<Integer, byte[]> batch = new HashMap<>();
            random.ints(BATCH, 0, keys).boxed().toList().forEach(key -> {
                seeds.put(key, random.nextInt());
                batch.put(key, value(seeds.get(key)));
            });
            map.setAll(batch);
            random.ints(BATCH / 50, 0, keys).forEach(key -> {
                seeds.remove(key);
                map.delete(key);
            });
        }
    }

    void check(Client client) {
        IMap<Integer, byte[]> map = client.map("churn");
        assertThat(map.size()).isEqualTo(seeds.size());
        for (int from = 0; from < keys; from += BATCH) {
            Set<Integer> batch = IntStream.range(from, from + BATCH).boxed().collect(Collectors.toSet());
            Map<Integer, byte[]> found = map.getAll(batch);
            assertThat(batch.stream()
                            .filter(key -> !Arrays.equals(
                                    found.get(key), seeds.containsKey(key) ? value(seeds.get(key)) : null)))
                    .isEmpty();
        }
    }

    /** Half of it compresses, so that the disk tier trains a dictionary. */
    private static byte[] value(int seed) {
        int length = 1 + Math.floorMod(seed, 1000);
        return Arrays.copyOf(Bytes.random(seed, length), 2 * length);
    }
}
