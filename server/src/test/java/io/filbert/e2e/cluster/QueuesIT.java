package io.filbert.e2e.cluster;

import static io.filbert.e2e.cluster.Cluster.eventually;
import static io.filbert.e2e.cluster.Tiers.metric;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.hazelcast.collection.IQueue;
import com.hazelcast.memory.NativeOutOfMemoryError;
import com.hazelcast.spi.exception.TargetDisconnectedException;
import com.hazelcast.splitbrainprotection.SplitBrainProtectionException;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Queues on members that die, come and go, or run out of memory. */
@EndToEnd
@Tag("all")
final class QueuesIT {
    private static final int END = -1;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile boolean stopping;

    /** One producer, which puts 0, 1, 2 and so on, and one taker. */
    private final class Flow {
        final List<Integer> acknowledged = new ArrayList<>();
        final List<Integer> taken = Collections.synchronizedList(new ArrayList<>());
        final AtomicInteger unknownPuts = new AtomicInteger();
        final AtomicInteger unknownTakes = new AtomicInteger();
        final Future<?> producer;
        final Future<?> taker;

        /** The side that pauses is the slower, so that the other is blocked most of the time. */
        Flow(IQueue<Integer> in, IQueue<Integer> out, int putPauseMillis, int takePauseMillis) {
            producer = threads.submit(() -> {
                for (int item = 0; !stopping && item < 1_000_000; item++) {
                    try {
                        in.put(item);
                        acknowledged.add(item);
                    } catch (RuntimeException failure) {
                        countDisconnect(failure, unknownPuts);
                    }
                    Thread.sleep(putPauseMillis);
                }
                in.put(END);
                return null;
            });
            taker = threads.submit(() -> {
                while (true) {
                    try {
                        int item = out.take();
                        if (item == END) {
                            return null;
                        }
                        taken.add(item);
                    } catch (RuntimeException failure) {
                        countDisconnect(failure, unknownTakes);
                    }
                    Thread.sleep(takePauseMillis);
                }
            });
        }

        void awaitProgress() {
            int target = taken.size() + 50;
            eventually().until(() -> taken.size() > target || producer.isDone() || taker.isDone());
        }

        void verify() throws Exception {
            producer.get(60, SECONDS);
            taker.get(60, SECONDS);
            assertThat(taken).isSorted().doesNotHaveDuplicates();
            Set<Integer> missing = new HashSet<>(acknowledged);
            taken.forEach(missing::remove);
            assertThat(missing).hasSizeLessThanOrEqualTo(unknownTakes.get());
            assertThat(taken.size() + missing.size() - acknowledged.size()).isBetween(0, unknownPuts.get());
        }
    }

    @AfterAll
    void stopThreads() {
        threads.shutdownNow();
    }

    @Test
    void acknowledgedItemsLeaveOnceAndInOrderAcrossAJoinACrashAndALeave() throws Exception {
        try (Cluster cluster = Cluster.of(3, "queue: {'full-*': {max-size: 20}}")) {
            cluster.start(0);
            Client smart = cluster.smartClient(0);
            Client single = cluster.clientOf(0);
            List<Flow> flows = new ArrayList<>();
            // Enough names for each member to own some. Half of the calls go through a member that has to pass them on.
            for (int i = 0; i < 12; i++) {
                boolean full = i % 2 == 0;
                String name = (full ? "full-" : "empty-") + i;
                flows.add(new Flow(
                        (i % 4 < 2 ? smart : single).instance().getQueue(name),
                        (i % 4 < 2 ? single : smart).instance().getQueue(name),
                        full ? 0 : 10,
                        full ? 10 : 0));
            }
            List<Integer> resting = IntStream.range(0, 5000).boxed().toList();
            IntStream.range(0, 12)
                    .forEach(i -> smart.instance().getQueue("resting-" + i).addAll(resting));

            cluster.start(1, 2);
            cluster.awaitSafe(0, 1, 2);
            flows.forEach(Flow::awaitProgress);
            assertThat(flows).allMatch(flow -> flow.unknownPuts.get() + flow.unknownTakes.get() == 0);
            for (int member = 0; member < 3; member++) {
                assertThat(cluster.member(member).http("/metrics").body())
                        .containsPattern("filbert_object_owned_entries\\{name=\"resting-\\d+\",type=\"queue\"} 5000")
                        .containsPattern("filbert_object_owned_entries\\{name=\"full-\\d+\",type=\"queue\"} [1-9]");
            }

            cluster.member(1).kill();
            cluster.awaitSafe(0, 2);
            flows.forEach(Flow::awaitProgress);
            assertThat(cluster.member(2).terminate()).isZero();
            flows.forEach(Flow::awaitProgress);

            stopping = true;
            for (int i = 0; i < 12; i++) {
                flows.get(i).verify();
                List<Object> drained = new ArrayList<>();
                smart.instance().getQueue("resting-" + i).drainTo(drained);
                assertThat(drained).isEqualTo(resting);
            }
        }
    }

    @Test
    void aLoneMemberKeepsItsBounds() throws Exception {
        try (Cluster cluster = Cluster.of(1, """
                native-memory: {capacity: 16 MB}
                split-brain-protection: {two: {minimum-cluster-size: 2, protect-on: WRITE}}
                queue: {guarded: {split-brain-protection-ref: two}, quiet: {statistics-enabled: false}}
                """)) {
            cluster.start(0);
            Client client = cluster.smartClient(0);
            aTakerWhoseClientHasGoneTakesNothing(cluster, client.instance().getQueue("left"));
            aLongQueueIsWalkedToItsEnd(client.instance().getQueue("long"));
            fullMemoryRefusesItemsAndLosesNone(client.instance().getQueue("large"));

            assertThatThrownBy(() -> client.instance().getQueue("guarded").offer(1))
                    .isInstanceOf(SplitBrainProtectionException.class);
            assertThat(client.instance().getQueue("guarded").size()).isZero();
            client.instance().getQueue("quiet").add(1);
            assertThat(cluster.filbert(0, "status"))
                    .containsPattern("left +1 +0 .* queue")
                    .doesNotContain("quiet");
        }
    }

    @Test
    void itemsOnDiskKeepTheirOrderAndALostOneFailsOnce(@TempDir Path directory) throws IOException {
        String settings =
                "native-memory: {capacity: 16 MB, disk-tier: {directory: '" + directory + "', capacity: 1 GB}}";
        try (Cluster cluster = Cluster.of(1, settings)) {
            cluster.start(0);
            IQueue<byte[]> queue = cluster.smartClient(0).instance().getQueue("cold");
            IntStream.range(0, 3000).forEach(item -> queue.add(Bytes.random(item, 10_000)));
            assertThat(queue.contains(Bytes.random(100, 10_000))).isTrue();
            try (RandomAccessFile file =
                    new RandomAccessFile(directory.resolve("filbert-tier.data").toFile(), "rw")) {
                for (long at = 100; at < file.length(); at += 512 << 10) {
                    file.seek(at);
                    file.writeLong(-1);
                }
                file.getFD().sync();
            }

            int next = 0;
            int lost = 0;
            while (!queue.isEmpty()) {
                List<byte[]> drained = new ArrayList<>();
                Throwable failure = catchThrowable(() -> queue.drainTo(drained));
                if (failure != null) {
                    assertThat(failure).hasMessageContaining("It has been removed");
                    next++;
                    lost++;
                }
                for (byte[] item : drained) {
                    assertThat(item).isEqualTo(Bytes.random(next++, 10_000));
                }
            }
            assertThat(next).isEqualTo(3000);
            assertThat(lost).isPositive().isEqualTo((int) metric(cluster.member(0), "filbert_disk_lost_entries_total"));
        }
    }

    private void aTakerWhoseClientHasGoneTakesNothing(Cluster cluster, IQueue<String> queue) throws Exception {
        try (Client leaving = Client.smart(cluster.member(0))) {
            Future<?> unused = threads.submit(
                    () -> leaving.instance().getQueue(queue.getName()).take());
            eventually().until(() -> metric(cluster.member(0), "filbert_lock_waiters") == 1);
        }
        eventually().until(() -> metric(cluster.member(0), "filbert_lock_waiters") == 0);
        Future<String> next = threads.submit(queue::take);
        eventually().until(() -> metric(cluster.member(0), "filbert_lock_waiters") == 1);

        queue.addAll(List.of("first", "second"));

        assertThat(next.get(30, SECONDS)).isEqualTo("first");
        assertThat(queue.toArray()).containsExactly("second");
    }

    private static void aLongQueueIsWalkedToItsEnd(IQueue<Integer> queue) {
        List<Integer> items = IntStream.range(0, 100_000).boxed().toList();
        queue.addAll(items);
        assertThat(queue.contains(99_999)).isTrue();
        assertThat(queue.containsAll(items)).isTrue();
        assertThat(queue.removeAll(items.subList(1, 40_001))).isTrue();
        assertThat(queue.poll()).isZero();
        List<Integer> drained = new ArrayList<>();
        assertThat(queue.drainTo(drained, 50_000)).isEqualTo(50_000);
        assertThat(queue.drainTo(drained)).isEqualTo(9999);
        assertThat(drained).isEqualTo(items.subList(40_001, 100_000));
    }

    private static void fullMemoryRefusesItemsAndLosesNone(IQueue<byte[]> queue) {
        assertThatThrownBy(() -> IntStream.range(0, 1000).forEach(item -> queue.add(Bytes.random(item, 50_000))))
                .hasCauseInstanceOf(NativeOutOfMemoryError.class);
        int size = queue.size();
        assertThat(size).isGreaterThan(200);
        IntStream.range(0, size).forEach(item -> assertThat(queue.poll()).isEqualTo(Bytes.random(item, 50_000)));
        assertThat(queue.poll()).isNull();
    }

    private static void countDisconnect(RuntimeException failure, AtomicInteger count) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof TargetDisconnectedException || cause instanceof IOException) {
                count.incrementAndGet();
                return;
            }
        }
        throw failure;
    }
}
