package io.filbert.server.buffer;

import static io.filbert.server.Calls.get;
import static io.filbert.server.Calls.key;
import static io.filbert.server.Calls.put;
import static io.filbert.server.Calls.set;
import static io.filbert.server.Calls.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.filbert.cluster.port.Routing.Route;
import io.filbert.server.Connection;
import io.filbert.server.TestMember;
import io.filbert.server.TestMember.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Clients wait when they or the member hold too many buffers, and all of them get through in the end. */
class PushBackTest {
    private static final long BACKLOG_BYTES = 8 << 20;
    private static final int MIB = 1 << 20;

    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void stopThreads() {
        threads.shutdownNow();
    }

    @ParameterizedTest
    @EnumSource
    void aClientWithTooMuchParkedIsNotRead(Layout layout) throws Exception {
        int requests = 500;
        try (TestMember member = new TestMember(layout)) {
            int partition = member.partition(0);
            Connection client = member.connect();
            member.routing.setRoute(partition, Route.WAIT);
            Future<?> sender = threads.submit(() -> {
                for (int i = 0; i < requests; i++) {
                    client.send(set(i, key(partition, 0), value(100_000, i)));
                }
                return null;
            });

            assertThat(peakOnceAbove(member, BACKLOG_BYTES)).isLessThan(BACKLOG_BYTES + 2 * MIB);
            assertThat(sender).isNotDone();
            member.connect().checkOnlyPingIsAnswered();
            member.routing.setRoute(partition, Route.SERVE);

            for (int i = 0; i < requests; i++) {
                client.receive(i).requireSuccess();
            }
            sender.get();
            assertArrayEquals(
                    value(100_000, requests - 1),
                    client.call(get(0, key(partition, 0))).value());
        }
    }

    @ParameterizedTest
    @EnumSource
    void heldRepliesAreBoundedToo(Layout layout) throws Exception {
        int reads = 40;
        try (TestMember member = new TestMember(layout)) {
            int partition = member.partition(0);
            byte[] key = key(partition, 0);
            Connection client = member.connect();
            member.routing.delayCommits(partition);
            client.send(set(-1, key, value(MIB, 1)));
            client.sendAll(IntStream.range(0, reads).mapToObj(i -> get(i, key)).toList());

            assertThat(peakOnceAbove(member, BACKLOG_BYTES)).isLessThan(BACKLOG_BYTES + 3 * MIB);
            member.routing.commit(partition);

            client.receive(-1).requireSuccess();
            client.receiveAll(reads).values().forEach(reply -> assertArrayEquals(value(MIB, 1), reply.value()));
        }
    }

    /**
     * Each put needs buffers for its request and for the old value at once. At an eighth of the budget, a value is what
     * the largest message is to the default one.
     */
    @ParameterizedTest
    @CsvSource({"ONE_WORKER, 16", "ONE_WORKER, 8", "ON_NODE_0, 8"})
    void largePutsTakeTurnsInASmallBudget(Layout layout, int valuesInBudget) throws Exception {
        int budgetMib = 16;
        int valueBytes = budgetMib * MIB / valuesInBudget;
        int clients = 2 * valuesInBudget;
        long requestShareBytes = (long) budgetMib * MIB / 4 * 3;
        try (TestMember member = new TestMember(layout, 64, budgetMib)) {
            int partition = member.partition(0);
            Connection first = member.connect();
            for (int i = 0; i < clients; i++) {
                first.call(set(0, key(partition, i), value(valueBytes, 0))).requireSuccess();
            }
            member.routing.setRoute(partition, Route.WAIT);
            List<Future<?>> finished = new ArrayList<>();
            for (int i = 0; i < clients; i++) {
                Connection client = member.connect();
                byte[] key = key(partition, i);
                finished.add(threads.submit(() -> {
                    for (int round = 1; round <= 2; round++) {
                        byte[] old = client.call(put(round, key, value(valueBytes, round)))
                                .value();
                        assertArrayEquals(value(valueBytes, round - 1), old);
                    }
                    return null;
                }));
            }

            // Every connection may also hold what one read has brought.
            long boundBytes = requestShareBytes + 2L * valueBytes + clients * (512L << 10);
            assertThat(peakOnceAbove(member, requestShareBytes)).isLessThan(boundBytes);
            first.checkOnlyPingIsAnswered();
            member.routing.setRoute(partition, Route.SERVE);

            for (Future<?> client : finished) {
                client.get(20, TimeUnit.SECONDS);
            }
        }
    }

    /** Watches for a while. A slow machine can make it miss a broken bound, but never see one that is not there. */
    private static long peakOnceAbove(TestMember member, long bytes) throws InterruptedException {
        TestMember.await("buffers fill up", () -> member.bufferBytes() > bytes);
        long peak = 0;
        for (int i = 0; i < 20; i++) {
            Thread.sleep(5);
            peak = Math.max(peak, member.bufferBytes());
        }
        return peak;
    }
}
