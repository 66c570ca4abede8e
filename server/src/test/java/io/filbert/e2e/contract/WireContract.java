package io.filbert.e2e.contract;

import static io.filbert.e2e.harness.Wire.BEGIN_FRAGMENT;
import static io.filbert.e2e.harness.Wire.END_FRAGMENT;
import static io.filbert.e2e.harness.Wire.data;
import static io.filbert.e2e.harness.Wire.fragment;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.RawClient;
import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Traffic that the protocol allows, but that the official clients seldom send. */
interface WireContract extends ContractTarget {
    @Test
    default void messagesMayArriveAByteAtATime() throws IOException {
        IMap<String, String> map = newMap();
        try (RawClient raw = RawClient.connect(member())) {
            trickle(raw, Wire.preamble());
            trickle(raw, Wire.encode(Wire.authentication(member().clusterName(), "slow")));
            assertThat(raw.receive().firstByte()).isZero();
            trickle(raw, Wire.encode(Wire.set(1, map.getName(), data("k"), data("v"))));
            raw.receive().requireSuccess();
            trickle(raw, Wire.encode(Wire.get(2, map.getName(), data("k"))));
            assertThat(raw.receive().value()).isEqualTo(data("v"));
        }
        assertThat(map.get("k")).isEqualTo("v");
    }

    @Test
    default void fragmentsOfSeveralMessagesMayInterleave() throws IOException {
        IMap<String, byte[]> map = newMap();
        byte[] large = Bytes.random(1, 300_000);
        List<Frame> a = Wire.set(1, map.getName(), data("a"), data(large));
        List<Frame> b = Wire.set(2, map.getName(), data("b"), data(new byte[] {2}));
        try (RawClient raw = RawClient.authenticated(member())) {
            raw.send(fragment(100, BEGIN_FRAGMENT, a.subList(0, 1)));
            raw.send(fragment(200, BEGIN_FRAGMENT, b.subList(0, 2)));
            raw.send(fragment(100, 0, a.subList(1, 3)));
            assertThat(raw.call(Wire.ping(3)).requireSuccess().correlationId()).isEqualTo(3);
            assertThat(raw.call(fragment(200, END_FRAGMENT, b.subList(2, 4)))
                            .requireSuccess()
                            .correlationId())
                    .isEqualTo(2);
            assertThat(raw.call(fragment(100, END_FRAGMENT, a.subList(3, 4)))
                            .requireSuccess()
                            .correlationId())
                    .isEqualTo(1);
        }
        assertThat(map.get("a")).isEqualTo(large);
        assertThat(map.get("b")).containsExactly(2);
    }

    @Test
    default void unknownTrailingParametersAreSkipped() throws IOException {
        IMap<String, String> map = newMap();
        var request = new ArrayList<>(Wire.set(1, map.getName(), data("k"), data("v")));
        request.set(0, Frame.of(Wire.UNFRAGMENTED, Bytes.concat(request.get(0).bytes(), new byte[9])));
        request.add(Frame.of("from a later version"));
        try (RawClient raw = RawClient.authenticated(member())) {
            raw.call(request).requireSuccess();
            assertThat(raw.call(Wire.get(2, map.getName(), data("k"))).value()).isEqualTo(data("v"));
        }
    }

    @Test
    default void anUnknownMessageTypeLeavesTheConnectionOpen() throws IOException {
        try (RawClient raw = RawClient.authenticated(member())) {
            for (int type : new int[] {0x01fe00, 0x7e0100, -256}) {
                Reply reply = raw.call(Wire.request(type, 41, -1, new byte[3], Frame.of("anything")));
                assertThat(reply.errorCode()).isEqualTo(Reply.UNSUPPORTED_OPERATION);
                assertThat(reply.correlationId()).isEqualTo(41);
            }
            assertThat(raw.call(Wire.ping(42)).requireSuccess().correlationId()).isEqualTo(42);
        }
    }

    @Test
    default void aWrongClusterNameGetsStatusOne() throws IOException {
        try (RawClient raw = RawClient.connect(member())) {
            raw.send(Wire.preamble());
            assertThat(raw.call(Wire.authentication("another cluster", "raw")).firstByte())
                    .isEqualTo((byte) 1);
        }
    }

    private static void trickle(RawClient raw, byte[] bytes) throws IOException {
        for (int i = 0; i < bytes.length; i++) {
            raw.send(bytes, i, i + 1);
            LockSupport.parkNanos(500_000); // Lets the member read each byte by itself.
        }
    }
}
