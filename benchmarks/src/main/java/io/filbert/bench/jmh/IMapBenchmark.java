package io.filbert.bench.jmh;

import com.hazelcast.core.HazelcastInstance;
import io.filbert.bench.rig.Clients;
import io.filbert.client.FilbertClient;
import io.filbert.client.IMap;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Calls through one client, Filbert's or the official one, to a member that is running and already holds the keys. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class IMapBenchmark {
    /** The async calls that one thread keeps in flight. */
    @Param("256")
    public int depth;

    @Param("5701")
    public int port;

    @Param("100000")
    public int keys;

    @Param("100")
    public int valueBytes;

    @Param("FILBERT")
    public String client;

    private byte[] value;
    private String[] names;
    private AutoCloseable connection;
    private Map<String, byte[]> map;
    private Function<String, CompletionStage<byte @Nullable []>> getAsync;
    private BiFunction<String, byte[], CompletionStage<?>> setAsync;

    /** One thread's calls in flight. */
    @State(Scope.Thread)
    public static class Pipeline {
        private final Queue<CompletableFuture<?>> calls = new ArrayDeque<>();

        @TearDown(Level.Iteration)
        public void drain() {
            calls.forEach(CompletableFuture::join);
            calls.clear();
        }
    }

    @Setup
    public void connect() {
        value = new byte[valueBytes];
        names = IntStream.range(0, keys).mapToObj(Clients::key).toArray(String[]::new);
        if (client.equals("FILBERT")) {
            FilbertClient own = FilbertClient.connect("127.0.0.1:" + port);
            IMap<String, byte[]> ownMap = own.getMap(Clients.MAP);
            connection = own;
            map = ownMap;
            getAsync = ownMap::getAsync;
            setAsync = ownMap::setAsync;
        } else {
            HazelcastInstance official = Clients.connect(port);
            com.hazelcast.map.IMap<String, byte[]> officialMap = official.getMap(Clients.MAP);
            connection = official::shutdown;
            map = officialMap;
            getAsync = officialMap::getAsync;
            setAsync = officialMap::setAsync;
        }
    }

    @TearDown
    public void disconnect() throws Exception {
        connection.close();
    }

    @Benchmark
    public byte[] get() {
        return checked(map.get(randomKey()));
    }

    @Benchmark
    public byte[] put() {
        return checked(map.put(randomKey(), value));
    }

    /** Begins a get or a set, and waits for the oldest call if the pipeline is full. */
    @Benchmark
    public void pipelined(Pipeline pipeline) {
        boolean get = ThreadLocalRandom.current().nextBoolean();
        pipeline.calls.add(
                (get ? getAsync.apply(randomKey()) : setAsync.apply(randomKey(), value)).toCompletableFuture());
        if (pipeline.calls.size() == depth && pipeline.calls.remove().join() instanceof byte[] found) {
            checked(found);
        }
    }

    private String randomKey() {
        return names[ThreadLocalRandom.current().nextInt(keys)];
    }

    private byte[] checked(byte @Nullable [] found) {
        if (found == null || found.length != valueBytes) {
            throw new IllegalStateException("a value is missing or has the wrong length");
        }
        return found;
    }
}
