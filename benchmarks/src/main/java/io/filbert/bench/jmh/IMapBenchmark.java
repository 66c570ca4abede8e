package io.filbert.bench.jmh;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.filbert.bench.Clients;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Blocking calls through one official client, to a member that is running and already holds the keys. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class IMapBenchmark {
    private static final int VALUE_BYTES = 100;

    @Param("5701")
    public int port;

    @Param("100000")
    public int keys;

    private final byte[] value = new byte[VALUE_BYTES];
    private String[] names;
    private HazelcastInstance client;
    private IMap<String, byte[]> map;

    @Setup
    public void connect() {
        names = IntStream.range(0, keys).mapToObj(Clients::key).toArray(String[]::new);
        client = Clients.connect(port);
        map = client.getMap(Clients.MAP);
    }

    @TearDown
    public void disconnect() {
        client.shutdown();
    }

    @Benchmark
    public byte[] get() {
        return checked(map.get(randomKey()));
    }

    @Benchmark
    public byte[] put() {
        return checked(map.put(randomKey(), value));
    }

    private String randomKey() {
        return names[ThreadLocalRandom.current().nextInt(keys)];
    }

    private static byte[] checked(byte @Nullable [] value) {
        if (value == null || value.length != VALUE_BYTES) {
            throw new IllegalStateException("a value is missing or has the wrong length");
        }
        return value;
    }
}
