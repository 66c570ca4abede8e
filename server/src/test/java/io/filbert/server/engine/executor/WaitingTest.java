package io.filbert.server.engine.executor;

import static io.filbert.server.Calls.get;
import static io.filbert.server.Calls.key;
import static io.filbert.server.Calls.onKey;
import static io.filbert.server.Calls.onList;
import static io.filbert.server.Calls.onMap;
import static io.filbert.server.Calls.put;
import static io.filbert.server.Calls.set;
import static io.filbert.server.Calls.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.cluster.port.Routing.Admission;
import io.filbert.cluster.port.Routing.ForwardCallback;
import io.filbert.cluster.port.Routing.Route;
import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.server.Connection;
import io.filbert.server.ScriptedRouting;
import io.filbert.server.ScriptedRouting.Effect;
import io.filbert.server.TestMember;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Held replies, and parked and forwarded requests. */
@ParameterizedClass
@EnumSource(TestMember.Layout.class)
class WaitingTest {
    private static final int OUTCOME_UNKNOWN = 52;
    private static final byte[] OLD = Wire.data("old");
    private static final byte[] NEW = Wire.data("new");

    /** Together too much for the member, and each fits alone. */
    private static final int BALLAST_BYTES = 10 << 20;

    private static final int PUT_ALL_ENTRIES = 70;
    private static final int PUT_ALL_VALUE_BYTES = 100_000;

    private final TestMember member;
    private final ScriptedRouting routing;
    private final Connection client;
    private final int partition;
    private final byte[] key;
    private final byte[] keyElsewhere;

    WaitingTest(TestMember.Layout layout) throws IOException {
        member = new TestMember(layout, 16, 1024);
        routing = member.routing;
        client = member.connect();
        partition = member.partition(0);
        key = key(partition, 0);
        keyElsewhere = key(member.partition(1), 0);
    }

    @AfterEach
    void close() throws IOException {
        member.close();
    }

    @Test
    void aWriteAndWhateverSawItAreAnsweredAfterTheCommit() throws IOException {
        Connection other = member.connect();
        client.call(set(1, key, OLD));
        routing.delayCommits(partition);

        client.send(put(2, key, NEW));
        routing.awaitHeld(partition, 1);
        other.sendAll(List.of(
                get(3, key),
                onKey(MessageType.MAP_REPLACE_IF_SAME, 4, key, OLD, OLD),
                onList(MessageType.MAP_GET_ALL, 5, partition, List.of(key)),
                onMap(MessageType.MAP_SIZE, 6)));
        routing.awaitHeld(partition, 5);
        checkOnlyOtherWorkGoesOn(client);
        checkOnlyOtherWorkGoesOn(other);
        routing.commit(partition);

        assertThat(client.receive(2).value()).isEqualTo(OLD);
        Map<Integer, Reply> replies = other.receiveAll(4);
        assertThat(replies.get(3).value()).isEqualTo(NEW);
        assertThat(replies.get(4).firstByte()).isZero();
        assertThat(replies.get(5).frames().get(3).bytes()).isEqualTo(NEW);
        assertThat(replies.get(6).firstInt()).isOne();
        assertThat(routing.takeEffects(partition)).containsExactly(Effect.put(key, NEW, 1));
    }

    @Test
    void aHeldReplyDoesNotHoldUpLaterWritesAndLargeOnesStayWhole() throws IOException {
        int[] lengths = {4, 300, 40_000, 300_000, 600_000, 4, 4};
        routing.delayCommits(partition);

        client.sendAll(IntStream.range(0, lengths.length)
                .mapToObj(i -> put(i, key, value(lengths[i], i)))
                .toList());
        routing.awaitHeld(partition, lengths.length);
        routing.commit(partition);

        for (int i = 0; i < lengths.length; i++) {
            assertThat(client.receive(i).value()).isEqualTo(i == 0 ? null : value(lengths[i - 1], i - 1));
        }
    }

    @Test
    void aScanAndAClearWaitForTheCommitToo() throws IOException {
        routing.delayCommits(partition);
        client.sendAll(List.of(set(1, key, NEW), onMap(MessageType.MAP_KEY_SET, 2)));
        routing.awaitHeld(partition, 2);
        checkOnlyOtherWorkGoesOn(client);
        routing.commit(partition);
        assertThat(client.receiveAll(2).get(2).frames().get(2).bytes()).isEqualTo(key);

        client.send(onMap(MessageType.MAP_CLEAR, 3));
        routing.awaitHeld(partition, 1);
        checkOnlyOtherWorkGoesOn(client);
        routing.commit(partition);
        client.receive(3).requireSuccess();
    }

    @Test
    void anAbandonedCommitIsNeverAcknowledged() throws IOException {
        routing.delayCommits(partition);
        client.sendAll(List.of(
                set(1, key, NEW), get(2, key), onMap(MessageType.MAP_SIZE, 3), onMap(MessageType.MAP_VALUES, 4)));
        routing.awaitHeld(partition, 4);

        routing.abandon(partition);

        assertThat(client.receiveAll(4).values()).extracting(Reply::errorCode).containsOnly(OUTCOME_UNKNOWN);
    }

    @Test
    void parkedRequestsKeepTheirOrderHoweverOftenTheyWait() throws IOException {
        routing.hasBackups = true;
        routing.setRoute(partition, Route.WAIT);
        List<List<Frame>> requests = new ArrayList<>();
        for (int i = 0; i < 200; i += 2) {
            requests.addAll(List.of(set(i, key, Wire.data(i)), get(i + 1, key)));
        }
        client.sendAll(requests.subList(0, 100));
        routing.awaitParked(partition);
        checkOnlyOtherWorkGoesOn(client);
        assertThat(routing.takeEffects(partition)).isEmpty();

        routing.setAdmissions(partition, Admission.GO, Admission.WAIT);
        routing.setRoute(partition, Route.SERVE);
        client.receive(0);
        client.receive(1);
        client.sendAll(requests.subList(100, 200));
        checkOnlyOtherWorkGoesOn(client);
        routing.setAdmissions(partition, Admission.GO);

        for (int i = 2; i < 200; i += 2) {
            client.receive(i).requireSuccess();
            assertThat(client.receive(i + 1).value()).isEqualTo(Wire.data(i));
        }
        assertThat(routing.takeEffects(partition))
                .isEqualTo(IntStream.range(0, 100)
                        .mapToObj(i -> Effect.put(key, Wire.data(2L * i), i))
                        .toList());
    }

    @Test
    void aClearStaysBetweenTheParkedWritesAroundIt() throws IOException {
        byte[] later = key(partition, 1);
        routing.setRoute(partition, Route.WAIT);
        client.sendAll(List.of(set(1, key, OLD), onMap(MessageType.MAP_CLEAR, 2), set(3, later, NEW)));
        checkOnlyOtherWorkGoesOn(client);

        routing.setRoute(partition, Route.SERVE);

        client.receiveAll(3).values().forEach(Reply::requireSuccess);
        assertThat(client.call(get(4, key)).value()).isNull();
        assertThat(client.call(get(5, later)).value()).isEqualTo(NEW);
    }

    @Test
    void aPutAllThatWaitsForRoomHalfWayAppliesEachEntryOnce() throws IOException {
        List<Effect> expected = parkPutAllHalfWay();
        List<Effect> effects = new ArrayList<>(routing.takeEffects(partition));
        assertThat(effects).hasSizeBetween(1, PUT_ALL_ENTRIES - 1);

        member.connect().call(onKey(MessageType.MAP_DELETE, 3, keyElsewhere));
        routing.setAdmissions(partition, Admission.GO);

        client.receive(2).requireSuccess();
        effects.addAll(routing.takeEffects(partition));
        assertThat(effects).isEqualTo(expected);
    }

    @Test
    void aPutAllThatFindsNoRoomHalfWayKeepsWhatItHasApplied() throws IOException {
        List<Effect> expected = parkPutAllHalfWay();

        routing.setAdmissions(partition, Admission.GO);

        assertThat(client.receive(2).errorCode()).isEqualTo(Reply.NATIVE_OUT_OF_MEMORY);
        int applied = client.call(onMap(MessageType.MAP_SIZE, 3)).firstInt() - 1;
        assertThat(routing.takeEffects(partition)).isNotEmpty().isEqualTo(expected.subList(0, applied));
    }

    @Test
    void aPutAllWhosePartitionLeavesHalfWayIsNotForwarded() throws IOException {
        parkPutAllHalfWay();

        routing.setRoute(partition, Route.FORWARD);

        assertThat(client.receive(2).errorCode()).isEqualTo(OUTCOME_UNKNOWN);
    }

    @Test
    void forwardedRequestsGoOneAtATimeAndTheirAnswersArePassedOn() throws IOException {
        routing.setRoute(partition, Route.FORWARD);
        client.sendAll(List.of(put(1, key, NEW), get(2, key)));
        checkOnlyOtherWorkGoesOn(client);

        assertThat(routing.endForward(partition, answer(1, OLD))).isEqualTo(Wire.encode(put(1, key, NEW)));
        assertThat(routing.endForward(partition, answer(2, value(100_000, 2)))).isEqualTo(Wire.encode(get(2, key)));

        assertThat(client.receive(1).value()).isEqualTo(OLD);
        assertThat(client.receive(2).value()).isEqualTo(value(100_000, 2));
    }

    @Test
    void aForwardedRequestThatWasNotExecutedIsRoutedAgain() throws IOException {
        routing.setRoute(partition, Route.FORWARD);
        client.sendAll(List.of(put(1, key, NEW), get(2, key)));

        routing.endForward(partition, ForwardCallback::notExecuted);
        routing.setRoute(partition, Route.SERVE);

        assertThat(client.receive(1).value()).isNull();
        assertThat(client.receive(2).value()).isEqualTo(NEW);
    }

    @Test
    void afterAnUnknownOutcomeOnlyAReadIsSentAgain() throws IOException {
        routing.setRoute(partition, Route.FORWARD);
        client.sendAll(List.of(put(1, key, NEW), get(2, key)));

        routing.endForward(partition, ForwardCallback::unknown);
        assertThat(client.receive(1).errorCode()).isEqualTo(OUTCOME_UNKNOWN);
        routing.awaitParked(partition);
        routing.setRoute(partition, Route.FORWARD);
        assertThat(routing.endForward(partition, ForwardCallback::unknown)).isEqualTo(Wire.encode(get(2, key)));
        routing.awaitParked(partition);
        routing.setRoute(partition, Route.SERVE);

        assertThat(client.receive(2).value()).isNull();
    }

    /** Closing the member checks the buffers. */
    @Test
    void aConnectionThatClosesWhileItWaitsLeaksNothing() throws IOException {
        int parked = member.partition(1);
        int forwarded = member.partition(2);
        routing.delayCommits(partition);
        routing.setRoute(parked, Route.WAIT);
        routing.setRoute(forwarded, Route.FORWARD);
        client.sendAll(List.of(
                set(1, key, value(600_000, 1)),
                get(2, key),
                set(3, key(parked, 0), value(100_000, 3)),
                get(4, key(forwarded, 0)),
                onMap(MessageType.MAP_SIZE, 5),
                onMap(MessageType.MAP_ENTRY_SET, 6),
                onMap(MessageType.MAP_KEY_SET, 7),
                Wire.fragment(1, Wire.BEGIN_FRAGMENT, set(8, key, NEW).subList(0, 2))));
        routing.awaitHeld(partition, 4);
        client.checkOnlyPingIsAnswered();

        client.close();
        TestMember.await(
                "the session is gone", () -> member.engine().membership().connectionCount() == 0);
        assertThat(member.bufferBytes()).isGreaterThan(700_000);
        routing.commit(partition);
        routing.setRoute(parked, Route.SERVE);
        routing.setRoute(forwarded, Route.SERVE);
        routing.endForward(forwarded, answer(4, OLD));

        TestMember.await("all buffers are released", () -> member.bufferBytes() == 0);
        assertThat(member.connect().call(get(9, key(parked, 0))).value()).isEqualTo(value(100_000, 3));
    }

    /** Returns the effects of the whole request. It runs out of room, and its next try has to wait. */
    private List<Effect> parkPutAllHalfWay() throws IOException {
        client.call(set(1, keyElsewhere, value(BALLAST_BYTES, 0))).requireSuccess();
        routing.hasBackups = true;
        routing.setAdmissions(partition, Admission.GO, Admission.WAIT);
        List<byte[]> items = new ArrayList<>();
        List<Effect> effects = new ArrayList<>();
        for (int i = 0; i < PUT_ALL_ENTRIES; i++) {
            byte[] value = value(PUT_ALL_VALUE_BYTES, i);
            items.addAll(List.of(key(partition, i), value));
            effects.add(Effect.put(key(partition, i), value, 0));
        }
        client.send(onList(MessageType.MAP_PUT_ALL, 2, partition, items));
        routing.awaitParked(partition);
        return effects;
    }

    /** The read takes the same way as the waiting requests, so a reply that had left would come before its own. */
    private void checkOnlyOtherWorkGoesOn(Connection connection) throws IOException {
        connection.call(get(-1, keyElsewhere)).requireSuccess();
        connection.checkOnlyPingIsAnswered();
    }

    private static Consumer<ForwardCallback> answer(long correlationId, byte[] value) {
        HeapMessageWriter writer = new HeapMessageWriter();
        writer.beginResponse(MessageType.MAP_GET, correlationId).bytes(ByteBuffer.wrap(value), 0, value.length);
        writer.endMessage();
        byte[] response = writer.toArray();
        return callback -> {
            callback.answered(HeapMessageWriter.littleEndian(response));
            Arrays.fill(response, (byte) 0);
        };
    }
}
