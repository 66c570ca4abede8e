package io.filbert.lab;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.RoutingMode;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.map.IMap;
import com.hazelcast.memory.NativeOutOfMemoryError;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.MemberProcess;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** A map, through the official client, whose values start with the marker that lab/probe.c looks for. */
final class Records implements AutoCloseable {
    /** Large, because each entry costs milliseconds on emulated CPUs. */
    static final int VALUE_BYTES = 60_000;

    static final long MIB = 1 << 20;

    private static final int BATCH = 16;
    private static final int CONNECT_MILLIS = 120_000;

    private final Client client;
    private final IMap<Integer, byte[]> map;

    /** The keys that are stored. None is used twice, so that a stale marker is known by its key. */
    private int firstKey;

    private int endKey;

    Records(MemberProcess member) {
        ClientConfig config = Client.config(member, RoutingMode.ALL_MEMBERS);
        // Both sides load their classes on emulated CPUs.
        config.getNetworkConfig().setConnectionTimeout(CONNECT_MILLIS);
        config.getConnectionStrategyConfig().getConnectionRetryConfig().setClusterConnectTimeoutMillis(CONNECT_MILLIS);
        client = Client.connect(config);
        map = client.map("records");
    }

    void add(long bytes) {
        for (long added = 0; added < bytes; added += BATCH * VALUE_BYTES) {
            Map<Integer, byte[]> batch = new HashMap<>();
            for (int key = endKey; key < endKey + BATCH; key++) {
                batch.put(key, value(key));
            }
            map.putAll(batch);
            endKey += BATCH;
        }
    }

    /** Adds until the first refusal, checks that nothing was lost, and gives the bytes of all values. */
    long addUntilRefused(long atMostBytes) {
        try {
            add(atMostBytes);
        } catch (HazelcastException wrappedByPutAll) {
            assertThat(wrappedByPutAll).hasCauseInstanceOf(NativeOutOfMemoryError.class);
            int size = map.size();
            assertThat(size).isBetween(endKey - firstKey, endKey - firstKey + BATCH - 1);
            checkEvery(29);
            return (long) size * VALUE_BYTES;
        }
        throw new AssertionError("the member took another " + atMostBytes + " bytes");
    }

    boolean holds(int key) {
        return key >= firstKey && key < endKey;
    }

    void check(int key) {
        assertThat(Arrays.equals(map.get(key), value(key)))
                .as("the value of key %d is intact", key)
                .isTrue();
    }

    void checkEvery(int step) {
        for (int key = firstKey; key < endKey; key += step) {
            check(key);
        }
    }

    void clear() {
        map.clear();
        endKey += BATCH;
        firstKey = endKey;
    }

    IMap<Integer, byte[]> map() {
        return map;
    }

    @Override
    public void close() {
        client.close();
    }

    private static byte[] value(int key) {
        String digits = Integer.toString(key);
        byte[] marker = ("lab-record:" + "0".repeat(10 - digits.length()) + digits).getBytes(US_ASCII);
        byte[] value = Arrays.copyOf(marker, VALUE_BYTES);
        for (int i = marker.length; i < VALUE_BYTES; i += 101) {
            value[i] = (byte) (key + i);
        }
        return value;
    }
}
