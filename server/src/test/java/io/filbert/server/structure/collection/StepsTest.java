package io.filbert.server.structure.collection;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.cluster.port.Routing;
import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.protocol.Data;
import io.filbert.protocol.MessageType;
import io.filbert.server.Calls;
import io.filbert.server.Connection;
import io.filbert.server.TestMember;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Calls that take several steps, while the cluster acts between two of them. */
class StepsTest {
    private static final int PARTITION = 5;
    private static final int OUTCOME_UNKNOWN = 52;
    private static final List<Long> ALL = LongStream.range(0, 10_000).boxed().toList();
    private static final int STEPS = 3;

    private final TestMember member = new TestMember(TestMember.Layout.ONE_WORKER);
    private Connection client;

    @BeforeEach
    void connect() throws IOException {
        client = member.connect();
    }

    @AfterEach
    void stop() throws IOException {
        member.close();
    }

    @Test
    void backupsGetEachStepAsOneRecord() throws IOException {
        member.routing.hasBackups = true;
        client.call(withList(MessageType.SET_ADD_ALL, ALL.subList(0, 1000))).requireSuccess();
        assertThat(member.routing.takeEffects(PARTITION)).hasSize(1);
        client.call(withList(MessageType.LIST_ADD_ALL, ALL)).requireSuccess();
        assertThat(member.routing.takeEffects(PARTITION)).hasSize(STEPS);
        client.call(withList(MessageType.LIST_COMPARE_AND_RETAIN_ALL, List.of(7L)))
                .requireSuccess();
        assertThat(member.routing.takeEffects(PARTITION)).hasSize(STEPS);
    }

    @Test
    void anInsertionGoesOnAtTheNewOwner() throws IOException {
        client.call(withList(MessageType.LIST_ADD_ALL, List.of(-1L))).requireSuccess();

        assertThat(callAcrossAMove(withList(MessageType.LIST_ADD_ALL_WITH_INDEX, ALL))
                        .firstByte())
                .isOne();
        assertThat(numbers(client.call(call(MessageType.LIST_GET_ALL))))
                .isEqualTo(Stream.concat(ALL.stream(), Stream.of(-1L)).toList());
    }

    @Test
    void aRemovalSaysWhatItDidBeforeTheMove() throws IOException {
        client.call(withList(MessageType.QUEUE_ADD_ALL, ALL)).requireSuccess();

        assertThat(callAcrossAMove(withList(MessageType.QUEUE_COMPARE_AND_REMOVE_ALL, List.of(0L)))
                        .firstByte())
                .isOne();
        assertThat(numbers(client.call(call(MessageType.QUEUE_ITERATOR)))).isEqualTo(ALL.subList(1, ALL.size()));
    }

    @Test
    void aMultiMapGetsEachPairOnceAndItsKeysValuesComeFromBothOwners() throws IOException {
        List<Frame> putAll = call(MessageType.MULTI_MAP_PUT_ALL);
        putAll.add(Frame.marker(Wire.BEGIN_STRUCTURE));
        for (List<Long> values : List.of(ALL.subList(0, 10), ALL, ALL.subList(0, 20))) {
            putAll.add(Frame.of(Calls.key(PARTITION, values.size())));
            addList(putAll, values);
        }
        putAll.add(Frame.marker(Wire.END_STRUCTURE));
        callAcrossAMove(putAll).requireSuccess();

        List<Frame> remove = call(MessageType.MULTI_MAP_REMOVE);
        remove.add(Frame.of(Calls.key(PARTITION, ALL.size())));
        assertThat(numbers(callAcrossAMove(remove)).stream().sorted().toList()).isEqualTo(ALL);
        assertThat(client.call(call(MessageType.MULTI_MAP_SIZE)).firstInt()).isEqualTo(30);
    }

    @Test
    void aDrainEndsWithWhatItHasTaken() throws IOException {
        client.call(withList(MessageType.QUEUE_ADD_ALL, ALL)).requireSuccess();
        pauseAfterAChange(call(MessageType.QUEUE_DRAIN_TO));
        member.routing.setRoute(PARTITION, Routing.Route.FORWARD);
        member.routing.commit(PARTITION);

        assertThat(numbers(client.receive())).isEqualTo(ALL.subList(0, Items.STEP_ITEMS));
    }

    @Test
    void aStepThatMayBeLostMakesTheOutcomeUnknown() throws IOException {
        client.call(withList(MessageType.QUEUE_ADD_ALL, ALL)).requireSuccess();
        pauseAfterAChange(call(MessageType.QUEUE_DRAIN_TO));
        member.routing.abandon(PARTITION);

        assertThat(client.receive().errorCode()).isEqualTo(OUTCOME_UNKNOWN);
    }

    @Test
    void anotherClientIsServedBetweenTwoStepsAndTheWalkMissesNothing() throws IOException {
        client.call(withList(MessageType.LIST_ADD_ALL, ALL)).requireSuccess();
        pauseAfterAChange(withList(MessageType.LIST_COMPARE_AND_REMOVE_ALL, List.of(5L, (long) Items.STEP_ITEMS)));
        Connection other = member.connect();
        other.send(call(MessageType.LIST_REMOVE_WITH_INDEX));
        member.routing.awaitHeld(PARTITION, 2);
        member.routing.hasBackups = false;
        member.routing.commit(PARTITION);

        assertThat(other.receive().value()).isEqualTo(Wire.data(0L));
        assertThat(client.receive().firstByte()).isOne();
        assertThat(numbers(client.call(call(MessageType.LIST_GET_ALL))))
                .hasSize(ALL.size() - 3)
                .doesNotContain((long) Items.STEP_ITEMS);
    }

    private void pauseAfterAChange(List<Frame> request) throws IOException {
        member.routing.delayCommits(PARTITION);
        client.send(request);
        member.routing.awaitHeld(PARTITION, 1);
    }

    /** This member also plays the new owner, for what is forwarded after the first change. */
    private Reply callAcrossAMove(List<Frame> request) throws IOException {
        pauseAfterAChange(request);
        member.routing.hasBackups = false;
        member.routing.setRoute(PARTITION, Routing.Route.FORWARD);
        member.routing.commit(PARTITION);
        List<Routing.ForwardCallback> callbacks = new ArrayList<>();
        byte[] rest = member.routing.endForward(PARTITION, callbacks::add);
        member.routing.setRoute(PARTITION, Routing.Route.SERVE);
        Reply ofRest = member.connect()
                .call(Connection.read(new DataInputStream(new ByteArrayInputStream(rest)))
                        .frames());
        callbacks.get(0).answered(ByteBuffer.wrap(Wire.encode(ofRest.frames())));
        return client.receive();
    }

    private static List<Frame> call(MessageType type) {
        return Calls.request(type, 1, PARTITION, Frame.of("items"));
    }

    private static List<Frame> withList(MessageType type, List<Long> values) {
        return addList(call(type), values);
    }

    private static List<Frame> addList(List<Frame> request, List<Long> values) {
        request.add(Frame.marker(Wire.BEGIN_STRUCTURE));
        values.forEach(value -> request.add(Frame.of(Wire.data(value))));
        request.add(Frame.marker(Wire.END_STRUCTURE));
        return request;
    }

    private static List<Long> numbers(Reply list) {
        List<Frame> frames = list.requireSuccess().frames();
        return frames.subList(2, frames.size() - 1).stream()
                .map(frame -> frame.content().order(ByteOrder.BIG_ENDIAN).getLong(Data.HEADER_BYTES))
                .toList();
    }
}
