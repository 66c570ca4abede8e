package io.filbert.server.structure.map.query;

import static io.filbert.server.Calls.get;
import static io.filbert.server.Calls.key;
import static io.filbert.server.Calls.set;
import static io.filbert.server.Calls.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.cluster.port.Routing.ForwardCallback;
import io.filbert.cluster.port.Routing.Route;
import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.server.Calls;
import io.filbert.server.Connection;
import io.filbert.server.TestMember;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Queries in a cluster that the test plays. The map has one entry in each partition. */
@ParameterizedClass
@CsvSource({"ONE_WORKER, false", "ONE_WORKER, true", "ON_NODE_0, false", "ON_NODE_1, true"})
class QueryTurnsTest {
    private static final int OUTCOME_UNKNOWN = 52;

    /** Identified, of factory -20 and class 14. */
    private static final byte[] ALWAYS_TRUE = HexFormat.of().parseHex("00000000fffffffe01ffffffec0000000e");

    private final TestMember member;
    private final Connection client;
    private final int partition;

    QueryTurnsTest(TestMember.Layout layout, boolean indexed) throws IOException {
        member = new TestMember(layout, 64, 256);
        client = member.connect();
        partition = member.partition(40);
        client.sendAll(IntStream.range(0, TestMember.PARTITIONS)
                .mapToObj(p -> set(p, key(p, p), value(4, p)))
                .toList());
        client.receiveAll(TestMember.PARTITIONS);
        if (indexed) {
            Frame begin = Frame.marker(Wire.BEGIN_STRUCTURE);
            Frame end = Frame.marker(Wire.END_STRUCTURE);
            Frame sorted = Frame.of(new byte[Integer.BYTES]);
            client.call(Calls.request(
                            MessageType.MAP_ADD_INDEX,
                            0,
                            -1,
                            Frame.of(Calls.MAP),
                            begin,
                            sorted,
                            Frame.of("i"),
                            begin,
                            Frame.of("__key"),
                            end,
                            end))
                    .requireSuccess();
        }
    }

    @AfterEach
    void close() throws IOException {
        member.close();
    }

    @Test
    void aTurnThatIsLostOrRefusedIsRepeatedAndHoldsUpNothing() throws IOException {
        member.routing.setRoute(partition, Route.FORWARD);
        client.send(query(MessageType.MAP_KEY_SET_WITH_PREDICATE));
        member.routing.endForward(partition, ForwardCallback::unknown);
        member.routing.tick(partition);
        client.call(get(2, key(0, 0))).requireSuccess();
        member.routing.endForward(partition, call -> {
            member.routing.setRoute(partition, Route.SERVE);
            call.notExecuted();
        });
        assertEveryKeyOnce(client.receive(1));
    }

    @Test
    void aResultWaitsUntilWhatItShowsIsCommitted() throws IOException {
        Connection writer = uncommittedWrite();
        client.send(query(MessageType.MAP_KEY_SET_WITH_PREDICATE));
        member.routing.awaitMoreHeldThan(partition, 1);
        client.checkOnlyPingIsAnswered();
        member.routing.commit(partition);
        writer.receive(5).requireSuccess();
        assertEveryKeyOnce(client.receive(1));
    }

    @Test
    void aResultThatShowsAnAbandonedWriteIsWithheld() throws IOException {
        uncommittedWrite();
        client.send(query(MessageType.MAP_VALUES_WITH_PREDICATE));
        member.routing.awaitMoreHeldThan(partition, 1);
        member.routing.abandon(partition);
        assertThat(client.receive(1).errorCode()).isEqualTo(OUTCOME_UNKNOWN);
    }

    @Test
    void aRemoveAllThatWaitsForALockEndsWithItsConnection() throws IOException {
        byte[] locked = key(partition, partition);
        byte[] forever = new byte[3 * Long.BYTES];
        HeapMessageWriter.littleEndian(forever).putLong(7).putLong(-1).putLong(1);
        client.call(Wire.request(
                        MessageType.MAP_LOCK.id(), 2, partition, forever, Frame.of(Calls.MAP), Frame.of(locked)))
                .requireSuccess();
        Connection remover = member.connect();
        remover.send(query(MessageType.MAP_REMOVE_ALL));
        TestMember.await("it waits", () -> member.engine().waiters().waiters() == 1);
        remover.close();
        TestMember.await("it has ended", () -> member.bufferBytes() == 0);
        assertThat(client.call(get(4, locked)).value()).isEqualTo(value(4, partition));
    }

    private Connection uncommittedWrite() throws IOException {
        Connection writer = member.connect();
        member.routing.delayCommits(partition);
        writer.send(set(5, key(partition, partition), value(4, 0)));
        member.routing.awaitHeld(partition, 1);
        return writer;
    }

    private static List<Frame> query(MessageType type) {
        return Calls.request(type, 1, -1, Frame.of(Calls.MAP), Frame.of(ALWAYS_TRUE));
    }

    private static void assertEveryKeyOnce(Reply reply) {
        List<Frame> frames = reply.requireSuccess().frames();
        assertThat(frames.subList(2, frames.size() - 1).stream()
                        .map(key -> Wire.partitionOf(key.bytes()))
                        .sorted()
                        .toList())
                .isEqualTo(IntStream.range(0, TestMember.PARTITIONS).boxed().toList());
    }
}
