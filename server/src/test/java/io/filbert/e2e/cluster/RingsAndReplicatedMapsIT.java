package io.filbert.e2e.cluster;

import static com.hazelcast.ringbuffer.OverflowPolicy.OVERWRITE;
import static io.filbert.e2e.cluster.Cluster.eventually;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.config.RingbufferConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.memory.NativeOutOfMemoryError;
import com.hazelcast.ringbuffer.Ringbuffer;
import io.filbert.e2e.backup.Backups;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.Heard;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What ringbuffers, reliable topics and replicated maps get from the engine. */
@EndToEnd
@Tag("all")
final class RingsAndReplicatedMapsIT {
    private static final String BLOCKS = """
            ringbuffer:
              log: {capacity: 100, backup-count: 2}
              news: {backup-count: 2}
              'brief*': {time-to-live-seconds: 2, backup-count: 2}
            """;

    @Test
    void theyOutlastTwoOfThreeMembersARestoreAndACrash(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("grid.backup");
        try (Cluster cluster = Cluster.of(3, BLOCKS)) {
            cluster.startAll();
            HazelcastInstance client = cluster.clientOf(2).instance();
            IntStream.range(0, 250).forEach(client.getRingbuffer("log")::add);
            IntStream.range(0, 500)
                    .forEach(key -> client.getReplicatedMap("rates").put(key, -key, 1, HOURS));
            Heard<?, ?> heard = new Heard<>();
            client.getReliableTopic("news").addMessageListener(message -> heard.add("" + message.getMessageObject()));
            client.getReliableTopic("news").publish("before");
            // The items of one have expired before the backup is taken, and those of the other before it is restored.
            IntStream.range(0, 30).forEach(client.getRingbuffer("brief-1")::add);
            eventually().until(() -> client.getRingbuffer("brief-1").size() == 0);
            cluster.awaitSafe(0, 1, 2);
            IntStream.range(0, 30).forEach(client.getRingbuffer("brief-2")::add);
            assertThat(Backups.filbert(cluster.member(0), "backup", file)).startsWith("0 ");

            cluster.member(0).signal("KILL");
            cluster.member(1).kill();
            cluster.awaitTogether(2);

            check(client);
            client.getReliableTopic("news").publish("after");
            heard.expect("before", "after");
            assertThat(cluster.filbert(2, "status")).contains("log", "rates");
            assertThat(cluster.member(2).http("/metrics").body())
                    .containsPattern("filbert_object_\\w+\\{.*ringbuffer.*} 100")
                    .containsPattern("filbert_object_\\w+\\{.*replicatedmap.*} 500");
        }
        // It has another number of partitions.
        MemberSpec stored = Cluster.persistent(directory.resolve("stored"), "").settings(BLOCKS);
        for (int start = 0; start < 2; start++) {
            try (MemberProcess member = stored.start();
                    Client client = Client.smart(member)) {
                if (start == 0) {
                    assertThat(Backups.filbert(member, "restore", file)).startsWith("0 ");
                }
                check(client.instance());
                assertThat(client.instance().getRingbuffer("_hz_rb_news").add("next"))
                        .isEqualTo(1 + start);
            }
        }
    }

    @Test
    void aFullMemberRefusesAnItemAndKeepsTheOthers() throws Exception {
        try (MemberProcess member = MemberSpec.filbert()
                        .settings("native-memory: {capacity: 16 MB}")
                        .start();
                Client client = Client.smart(member)) {
            Ringbuffer<byte[]> ring = client.instance().getRingbuffer("large");
            int[] added = {0};

            assertThatThrownBy(() -> {
                        for (; added[0] < 1000; added[0]++) {
                            ring.add(Bytes.random(added[0], 100_000));
                        }
                    })
                    .hasStackTraceContaining(NativeOutOfMemoryError.class.getName());
            assertThatThrownBy(() -> client.instance().getReplicatedMap("large").put(1, new byte[2 * Bytes.MIB]))
                    .hasStackTraceContaining(NativeOutOfMemoryError.class.getName());

            assertThat(ring.tailSequence()).isEqualTo(added[0] - 1);
            assertThat(ring.readOne(0)).isEqualTo(Bytes.random(0, 100_000));
            assertThat(ring.readOne(added[0] - 1)).isEqualTo(Bytes.random(added[0] - 1, 100_000));
        }
    }

    @Test
    void itemsOnDiskAreReadAndOverwritten(@TempDir Path directory) throws Exception {
        try (MemberProcess member = MemberSpec.filbert()
                        .settings("native-memory: {capacity: 16 MB, disk-tier: {directory: %s, capacity: 256 MB}}"
                                .formatted(directory))
                        .settings("ringbuffer: {large: {capacity: 2000, time-to-live-seconds: 3600}}")
                        .start();
                Client client = Client.smart(member)) {
            Ringbuffer<byte[]> ring = client.instance().getRingbuffer("large");
            IntStream.range(0, 3000).forEach(item -> ring.add(Bytes.random(item, 20_000)));

            assertThat(ring.headSequence()).isEqualTo(1000);
            assertThat(ring.readOne(1500)).isEqualTo(Bytes.random(1500, 20_000));
            var read =
                    ring.readManyAsync(0, 300, 300, null).toCompletableFuture().join();
            IntStream.range(0, 300).forEach(i -> assertThat(read.get(i)).isEqualTo(Bytes.random(1000 + i, 20_000)));
        }
    }

    @Test
    @Tag("long")
    void aRingbufferHoldsTenMillionItems() throws Exception {
        int capacity = 10_000_000;
        try (MemberProcess member = MemberSpec.filbert()
                        .settings("native-memory: {capacity: 1 GB}")
                        .start();
                Client client = Client.smart(member)) {
            client.instance()
                    .getConfig()
                    .addRingBufferConfig(
                            new RingbufferConfig("huge").setCapacity(capacity).setTimeToLiveSeconds(3600));
            Ringbuffer<Integer> ring = client.instance().getRingbuffer("huge");
            for (int first = 0; first < capacity + 1_000_000; first += 1000) {
                List<Integer> items =
                        IntStream.range(first, first + 1000).boxed().toList();
                ring.addAllAsync(items, OVERWRITE).toCompletableFuture().join();
            }

            assertThat(ring.size()).isEqualTo(capacity);
            assertThat(ring.headSequence()).isEqualTo(1_000_000);
            assertThat(ring.readOne(7_654_321)).isEqualTo(7_654_321);
        }
    }

    private static void check(HazelcastInstance client) throws InterruptedException {
        Ringbuffer<Integer> log = client.getRingbuffer("log");
        assertThat(log.readManyAsync(0, 100, 100, null).toCompletableFuture().join())
                .containsExactlyElementsOf(IntStream.range(150, 250).boxed().toList());
        assertThat(log.readOne(log.tailSequence())).isEqualTo(249);
        for (String name : List.of("brief-1", "brief-2")) {
            eventually().until(() -> client.getRingbuffer(name).size() == 0);
            assertThat(client.getRingbuffer(name).tailSequence()).as(name).isEqualTo(29);
        }
        assertThat(new HashMap<>(client.getReplicatedMap("rates")))
                .isEqualTo(IntStream.range(0, 500).boxed().collect(Collectors.toMap(key -> key, key -> -key)));
    }
}
