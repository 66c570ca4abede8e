package io.filbert.server.engine.executor;

import static io.filbert.server.Calls.get;
import static io.filbert.server.Calls.key;
import static io.filbert.server.Calls.put;
import static io.filbert.server.Calls.set;
import static io.filbert.server.Calls.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.cluster.port.Routing.ForwardCallback;
import io.filbert.cluster.port.Routing.Route;
import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.server.Calls;
import io.filbert.server.Connection;
import io.filbert.server.TestMember;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Requests that wait for a key's lock. Writes come from thread 0. */
@ParameterizedClass
@EnumSource(TestMember.Layout.class)
class BlockedRequestsTest {
    private static final int OVERLOAD = 20;
    private static final long HOLDER = 7;

    private final TestMember member;
    private final Connection client;
    private final int partition;
    private final byte[] key;

    BlockedRequestsTest(TestMember.Layout layout) throws IOException {
        member = new TestMember(layout, 64, 256);
        client = member.connect();
        partition = member.partition(0);
        key = key(partition, 0);
    }

    @AfterEach
    void close() throws IOException {
        member.close();
        assertThat(member.engine().waiters().waiters()).isZero();
    }

    @Test
    void moreWaitersThanAConnectionMayParkLeaveItReadableUpToTheBound() throws IOException {
        client.call(lock(100, HOLDER)).requireSuccess();
        // The bound is a sixteenth of the buffers: 16 MiB, twice what stops a connection from being read.
        for (int i = 0; i < 17; i++) {
            client.send(set(i, key, value(1_000_000, i)));
        }
        assertThat(client.receive(16).errorCode()).isEqualTo(OVERLOAD);
        client.checkOnlyPingIsAnswered();
        client.call(set(101, key(partition, 1), value(4, 0))).requireSuccess();
        assertThat(client.call(get(102, key)).value()).isNull();

        client.call(unlock(103, HOLDER)).requireSuccess();
        for (int i = 0; i < 16; i++) {
            client.receive(i).requireSuccess();
        }
        assertThat(client.call(get(104, key)).value()).isEqualTo(value(1_000_000, 15));
    }

    @Test
    void hundredsOfThreadsGetTheLockOneAtATimeAndInOrder() throws IOException {
        int threads = 300;
        client.call(lock(0, 0)).requireSuccess();
        client.sendAll(
                IntStream.rangeClosed(1, threads).mapToObj(i -> lock(i, i)).toList());
        for (int i = 1; i <= threads; i++) {
            client.send(unlock(1000 + i, i - 1));
            assertThat(client.receiveAll(2)).containsOnlyKeys(1000 + i, i);
        }
    }

    @Test
    void theWaitersOfAClosedConnectionAreDropped() throws IOException {
        client.call(lock(1, HOLDER)).requireSuccess();
        Connection leaver = member.connect();
        leaver.sendAll(List.of(set(1, key, value(4, 1)), lock(2, 0), lock(3, 3)));
        awaitWaiters(3);
        leaver.close();
        awaitWaiters(0);

        client.call(unlock(2, HOLDER)).requireSuccess();
        client.call(lock(3, HOLDER)).requireSuccess();
        assertThat(client.call(get(4, key)).value()).isNull();
    }

    @Test
    void aForwardedWaiterLeavesItsLaneAndOutlivesTheOwner() throws IOException {
        member.routing.setRoute(partition, Route.FORWARD);
        client.sendAll(List.of(put(1, key, value(4, 1)), put(2, key, value(4, 2))));
        assertThat(endForward(BlockedRequestsTest::sayLocked)).isEqualTo(MessageType.MAP_PUT);
        assertThat(endForward(BlockedRequestsTest::sayLocked)).isEqualTo(MessageType.PARTITION_AWAIT);
        awaitWaiters(2);
        // The next poll has to leave while the partition is still elsewhere.
        member.routing.awaitForwarded(partition);
        member.routing.setRoute(partition, Route.SERVE);
        assertThat(client.call(get(3, key)).value()).isNull();
        assertThat(endForward(ForwardCallback::unknown)).isEqualTo(MessageType.PARTITION_AWAIT);
        member.routing.tick(partition);

        Map<Integer, Reply> replies = client.receiveAll(2);
        assertThat(replies.get(1).value()).isNull();
        assertThat(replies.get(2).value()).isEqualTo(value(4, 1));
    }

    @Test
    void aWaiterFollowsItsPartition() throws IOException {
        client.call(lock(1, HOLDER)).requireSuccess();
        client.send(set(2, key, value(4, 1)));
        awaitWaiters(1);
        member.routing.setRoute(partition, Route.FORWARD);
        assertThat(endForward(poll -> answer(poll, true))).isEqualTo(MessageType.PARTITION_AWAIT);

        HeapMessageWriter done = new HeapMessageWriter();
        done.beginResponse(MessageType.MAP_SET, 2).endMessage();
        assertThat(endForward(call -> call.answered(ByteBuffer.wrap(done.toArray()))))
                .isEqualTo(MessageType.MAP_SET);
        client.receive(2).requireSuccess();
    }

    private MessageType endForward(Consumer<ForwardCallback> ending) {
        byte[] request = member.routing.endForward(partition, ending);
        return MessageType.of(HeapMessageWriter.littleEndian(request).getInt(Frames.TYPE_OFFSET));
    }

    private static void sayLocked(ForwardCallback call) {
        answer(call, false);
    }

    private static void answer(ForwardCallback call, boolean tryNow) {
        HeapMessageWriter out = new HeapMessageWriter();
        out.beginResponse(MessageType.PARTITION_AWAIT, 0)
                .putBoolean(tryNow)
                .putBoolean(false)
                .endMessage();
        call.answered(ByteBuffer.wrap(out.toArray()));
    }

    private void awaitWaiters(int count) {
        TestMember.await(count + " wait", () -> member.engine().waiters().waiters() == count);
    }

    private List<Frame> lock(long id, long thread) {
        return onLock(MessageType.MAP_LOCK, id, thread, -1, id);
    }

    private List<Frame> unlock(long id, long thread) {
        return onLock(MessageType.MAP_UNLOCK, id, thread, id);
    }

    private List<Frame> onLock(MessageType type, long id, long... fixed) {
        byte[] bytes = new byte[fixed.length * Long.BYTES];
        HeapMessageWriter.littleEndian(bytes).asLongBuffer().put(fixed);
        return Wire.request(type.id(), id, partition, bytes, Frame.of(Calls.MAP), Frame.of(key));
    }
}
