package io.filbert.e2e;

import static io.filbert.e2e.harness.Bytes.MIB;
import static io.filbert.e2e.harness.Wire.data;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.RawClient;
import io.filbert.e2e.harness.SharedMembers;
import io.filbert.e2e.harness.Threads;
import io.filbert.e2e.harness.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Eight values of 64 MiB on their way at once, with the launcher's JVM options. */
@EndToEnd
final class HugeValuesIT {
    private static final int COUNT = 8;
    private static final int VALUE_BYTES = 64 * MIB;

    private MemberProcess member;
    private Client client;
    private IMap<Long, byte[]> map;

    @BeforeEach
    void connect() {
        member = SharedMembers.filbert();
        client = Client.smart(member);
        map = client.map("huge");
    }

    @AfterEach
    void disconnect() {
        map.destroy();
        client.close();
    }

    @Test
    void overEightConnections() throws Exception {
        var raws = new ArrayList<RawClient>();
        try {
            var messages = new ArrayList<byte[]>();
            for (int key = 0; key < COUNT; key++) {
                raws.add(RawClient.authenticated(member));
                messages.add(Wire.encode(Wire.set(1, map.getName(), data(key), data(value(key)))));
            }
            var allButTheLastByteSent = new CyclicBarrier(COUNT);
            Threads.inParallel(COUNT, key -> {
                byte[] message = messages.set(key, null);
                raws.get(key).send(message, 0, message.length - 1);
                allButTheLastByteSent.await();
                raws.get(key).send(message, message.length - 1, message.length);
                raws.get(key).receive().requireSuccess();
            });
            getAllAtOnce(raws);
        } finally {
            for (RawClient raw : raws) {
                raw.close();
            }
        }
    }

    @Test
    void overOneClient() {
        var puts = new ArrayList<CompletableFuture<byte[]>>();
        for (long key = 0; key < COUNT; key++) {
            puts.add(map.putAsync(key, value(key)).toCompletableFuture());
        }
        assertThat(puts.stream().map(CompletableFuture::join)).containsOnlyNulls();

        var gets = new ArrayList<CompletableFuture<byte[]>>();
        for (long key = 0; key < COUNT; key++) {
            gets.add(map.getAsync(key).toCompletableFuture());
        }
        for (int key = 0; key < COUNT; key++) {
            assertSame(gets.set(key, null).join(), value(key));
        }
    }

    private void getAllAtOnce(List<RawClient> raws) throws IOException {
        for (int key = 0; key < COUNT; key++) {
            raws.get(key).send(Wire.get(2, map.getName(), data(key)));
        }
        for (int key = 0; key < COUNT; key++) {
            assertSame(raws.get(key).receive().value(), data(value(key)));
        }
    }

    private static byte[] value(long key) {
        return Bytes.random(key, VALUE_BYTES);
    }

    private static void assertSame(byte[] actual, byte[] expected) {
        assertThat(Arrays.mismatch(actual, expected)).as("the first wrong byte").isEqualTo(-1);
    }
}
