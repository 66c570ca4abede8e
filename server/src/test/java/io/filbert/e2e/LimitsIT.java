package io.filbert.e2e;

import static io.filbert.e2e.harness.Bytes.MIB;
import static io.filbert.e2e.harness.Wire.data;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.map.IMap;
import com.hazelcast.map.QueryResultSizeExceededException;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.harness.RawClient;
import io.filbert.e2e.harness.Threads;
import io.filbert.e2e.harness.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Well-formed requests that ask for more than the member has: they wait their turn or get a clear error. */
@EndToEnd
final class LimitsIT {
    private static final long CAPACITY_BYTES = 400 * MIB;
    private static final long NETWORK_BUDGET_BYTES = 1024 * MIB;
    private static final long JVM_BYTES = 384 * MIB;

    private MemberProcess member;
    private Client client;
    private IMap<Object, byte[]> map;

    @BeforeAll
    void start() {
        member = MemberSpec.filbert()
                .settings("native-memory: {capacity: " + CAPACITY_BYTES + "}")
                .start();
        client = Client.smart(member);
        map = client.map("limits");
    }

    @AfterEach
    void theMemberStayedWithinItsBounds() {
        map.clear();
        assertThat(member.peakResidentBytes()).isLessThan(CAPACITY_BYTES + NETWORK_BUDGET_BYTES + JVM_BYTES);
        assertThat(member.log()).doesNotContain("ERROR");
    }

    @AfterAll
    void stop() {
        client.close();
        member.close();
    }

    @Test
    void moreThanTheNetworkBudgetInRequestsAndRepliesAtOnce() throws Exception {
        byte[] value = data(new byte[100 * MIB]);
        byte[] set = Wire.encode(Wire.set(1, map.getName(), data("k"), value));
        Threads.inParallel(13, thread -> {
            try (RawClient raw = RawClient.authenticated(member)) {
                raw.send(set);
                raw.receive().requireSuccess();
            }
        });
        Threads.inParallel(13, thread -> {
            try (RawClient raw = RawClient.authenticated(member)) {
                raw.send(Wire.get(2, map.getName(), data("k")));
                assertThat(raw.skipReply()).isEqualTo(value.length);
            }
        });
    }

    @Test
    @Tag("long")
    void clientsThatStallInMidMessageCannotKeepTheBudgetFromOthers() throws IOException {
        var part = new byte[100 * MIB];
        var stalled = new ArrayList<RawClient>();
        try {
            for (int i = 0; i < 8; i++) {
                stalled.add(RawClient.authenticated(member));
                stalled.get(i).send(Wire.frameHeader(120 * MIB, Wire.UNFRAGMENTED | Wire.FINAL));
                stalled.get(i).send(part);
            }
            assertThat(map.put("k", part)).isNull();
            assertThat(stalled.get(0).isClosedByMember()).isTrue();
        } finally {
            for (RawClient raw : stalled) {
                raw.close();
            }
        }
    }

    @Test
    void aResultTooLargeForOneReplyCanStillBeIterated() {
        int count = 300;
        for (int key = 0; key < count; key++) {
            map.set(key, new byte[MIB]);
        }
        assertThatThrownBy(map::values).isInstanceOf(QueryResultSizeExceededException.class);
        assertThat(map.keySet()).hasSize(count);
        long bytes = 0;
        for (var entry : map) {
            bytes += entry.getValue().length;
        }
        assertThat(bytes).isEqualTo((long) count * MIB);
    }

    /** Each of these small requests is work for every partition. */
    @ParameterizedTest
    @ValueSource(ints = {Wire.MAP_SIZE, Wire.MAP_CLEAR, Wire.MAP_KEY_SET})
    void aBurstOfWholeMapCalls(int type) throws IOException {
        map.set("k", new byte[1]);
        try (RawClient raw = RawClient.authenticated(member)) {
            var burst = IntStream.range(0, 600)
                    .mapToObj(id -> Wire.wholeMap(type, id, map.getName()))
                    .toList();
            assertThat(raw.callAll(burst).stream()
                            .map(reply -> reply.requireSuccess().correlationId())
                            .distinct())
                    .hasSameSizeAs(burst);
        }
    }

    @Test
    void fiveHundredConnections() throws IOException {
        var connections = new ArrayList<RawClient>();
        try {
            for (int key = 0; key < 500; key++) {
                connections.add(RawClient.authenticated(member));
                connections.get(key).send(Wire.set(1, map.getName(), data(key), data(Bytes.random(key, 100))));
            }
            for (RawClient raw : connections) {
                raw.receive().requireSuccess();
            }
            assertThat(map.size()).isEqualTo(connections.size());
        } finally {
            for (RawClient raw : connections) {
                raw.close();
            }
        }
    }

    @Test
    void aMapNameOfMoreThan1024Bytes() {
        assertThatThrownBy(() -> client.map("n".repeat(1025)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("1024");
    }
}
