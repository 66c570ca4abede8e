package io.filbert.e2e.importing;

import static com.hazelcast.nio.serialization.genericrecord.GenericRecordBuilder.compact;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.hazelcast.core.EntryView;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import com.hazelcast.partition.PartitionAware;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.protocol.MessageType;
import io.filbert.server.cli.InProcess;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What {@code filbert import} does with any source. Each test keeps to the maps whose names begin with one word. */
@EndToEnd
abstract class ImportContract {
    record OrderKey(int order, String customer) implements Serializable, PartitionAware<String> {
        @Override
        public String getPartitionKey() {
            return customer;
        }
    }

    List<MemberProcess> sources;
    MemberProcess target;
    Client from;
    Client to;

    abstract List<MemberProcess> startSource();

    @BeforeAll
    void start() {
        target = MemberSpec.filbert().settings("""
                native-memory: {capacity: 512 MB}
                map:
                  times.forever: {time-to-live-seconds: 5}
                  "writes.*": {in-memory-format: OBJECT}
                """).launch();
        sources = startSource();
        from = Client.smart(sources.get(0));
        to = Client.smart(target.awaitReady());
    }

    @AfterAll
    void stop() {
        from.close();
        to.close();
        sources.forEach(MemberProcess::close);
        target.close();
    }

    @Test
    void copiesBytesWithTheirSchemasAndPartitionKeys() {
        GenericRecord city = compact("city").setString("name", "Lyon").build();
        GenericRecord line =
                compact("line").setGenericRecord("part", named("part")).build();
        Map<Object, Object> entries = new HashMap<>(Map.of(
                "nested",
                compact("person")
                        .setInt32("age", 7)
                        .setGenericRecord("nobody", null)
                        .setGenericRecord(
                                "address",
                                compact("address")
                                        .setGenericRecord("city", city)
                                        .build())
                        .setArrayOfGenericRecord("lines", new GenericRecord[] {null, line})
                        .build(),
                "in collections",
                new ArrayList<>(List.of(1, new HashMap<>(Map.of("deep", named("item"))))),
                compact("key").setGenericRecord("inner", named("inner key")).build(),
                "a Compact key",
                "a number like a type id",
                new ArrayList<>(List.of(-55, 1L, 2L))));
        IntStream.range(0, 50).forEach(i -> entries.put(new OrderKey(i, "customer " + i % 5), new OrderKey(i, "")));
        entries.forEach(from.map("bytes.all")::set);
        from.instance().getTopic("news");

        assertThat(once("bytes"))
                .startsWith("0 ")
                .contains("topic 'news'", "settings and indexes")
                .endsWith("Compared 54 entries in 1 map: both sides are the same.");

        // Only a client that has never written these types has to get their schemas from the target.
        try (Client fresh = Client.smart(target)) {
            assertThat(contents(fresh, "bytes.all")).isEqualTo(entries);
            entries.forEach(
                    (key, value) -> assertThat(fresh.map("bytes.all").get(key)).isEqualTo(value));
        }
    }

    @Test
    void carriesWhatIsLeftOfTheTtlAndKeepsAMaxIdleAsOne() throws InterruptedException {
        IMap<String, String> original = from.map("times.mixed");
        original.set("ttl", "v", 1, HOURS);
        original.set("idle", "v", 0, HOURS, 1, HOURS);
        original.set("both", "v", 2, HOURS, 1, HOURS);
        from.map("times.forever").set("k", "v");
        long idleDeadline = original.getEntryView("idle").getExpirationTime();
        SECONDS.sleep(2);

        assertThat(once("times")).startsWith("0 ");

        assertThat(original.getEntryView("idle").getExpirationTime()).isEqualTo(idleDeadline);
        IMap<String, String> copy = to.map("times.mixed");
        assertThat(copy.getEntryView("ttl").getExpirationTime())
                .isCloseTo(original.getEntryView("ttl").getExpirationTime(), within(1500L));
        EntryView<String, String> idle = copy.getEntryView("idle");
        assertThat(idle.getMaxIdle()).isEqualTo(HOURS.toMillis(1));
        assertThat(idle.getTtl()).isEqualTo(Long.MAX_VALUE);
        EntryView<String, String> both = copy.getEntryView("both");
        assertThat(both.getMaxIdle()).isEqualTo(HOURS.toMillis(1));
        assertThat(both.getTtl()).isBetween(HOURS.toMillis(2) - 90_000, HOURS.toMillis(2) - 1900);
        assertThat(to.map("times.forever").getEntryView("k").getExpirationTime())
                .isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void losesNoWriteWhenEventsAreDroppedAndConnectionsBreak() throws Exception {
        Map<Integer, Object> first = new HashMap<>();
        IntStream.range(0, 1200).forEach(i -> first.put(i, "first"));
        from.map("writes.busy").putAll(first);
        from.map("writes.cleared").set(1, "old");
        from.map("writes.destroyed").set(1, "old");
        from.map("writes.retimed").set(1, "v");
        var writes = new AtomicInteger();
        var writing = new AtomicBoolean(true);
        var writer = CompletableFuture.runAsync(() -> write(from.map("writes.busy"), writing, writes));
        try (Relay near = new Relay(sources.get(0));
                Relay far = new Relay(target);
                ImportProcess job = new ImportProcess(between(near.address(), far.address(), "writes", "--follow"))) {
            far.cutsAtReplyTo = MessageType.IMPORT_ADD;
            job.awaitCaughtUp();
            far.cutsAtReplyTo = MessageType.IMPORT_REPLACE;

            int passes = near.listings.get();
            for (int i = 0; i < 12; i++) {
                OrderKey key = new OrderKey(i, "Bob");
                from.map("writes.retimed").set(key, i);
                eventually()
                        .pollInterval(Duration.ofMillis(2))
                        .until(() -> to.map("writes.retimed").containsKey(key));
            }
            assertThat(near.listings.get() - passes)
                    .as("passes that 12 changes waited for")
                    .isLessThan(10);

            from.map("writes.cleared").clear();
            from.map("writes.destroyed").destroy();
            from.map("writes.later").set(new OrderKey(1, "Ann"), named("later"));
            from.map("writes.retimed").setTtl(1, 1, HOURS);
            eventually().untilAsserted(() -> {
                assertThat(to.map("writes.cleared").size()).isZero();
                assertThat(to.map("writes.destroyed").size()).isZero();
                assertThat(to.map("writes.later").get(new OrderKey(1, "Ann"))).isEqualTo(named("later"));
                assertThat(to.map("writes.retimed").getEntryView(1).getTtl()).isLessThanOrEqualTo(HOURS.toMillis(1));
            });
            assertThat(from.instance().getDistributedObjects())
                    .noneMatch(object -> object.getName().equals("writes.destroyed"));

            near.dropsEvents = true;
            from.map("writes.later").delete(new OrderKey(1, "Ann"));
            from.map("writes.destroyed").set(2, "new");
            eventually()
                    .until(() -> to.map("writes.later").isEmpty()
                            && to.map("writes.destroyed").containsKey(2));
            assertThat(near.droppedEvents).hasPositiveValue();

            near.cut();
            int before = writes.get();
            eventually().until(() -> writes.get() > before + 100);
            writing.set(false);
            writer.join();
            assertThat(job.stop()).startsWith("0 ").contains("both sides are the same");
        } finally {
            writing.set(false);
        }
        assertThat(contents(to, "writes.busy")).isEqualTo(contents(from, "writes.busy"));
    }

    String once(String word, String... more) {
        return InProcess.filbert(arguments(word, more));
    }

    List<String> arguments(String word, String... more) {
        return between(sources.get(0).address(), target.address(), word, more);
    }

    private List<String> between(String sourceAddress, String targetAddress, String word, String... more) {
        List<String> all = new ArrayList<>(List.of("import", "--map", word + ".*"));
        all.addAll(List.of(
                "--from", sourceAddress, "--from-cluster-name", sources.get(0).clusterName()));
        all.addAll(List.of("--address", targetAddress, "--cluster-name", target.clusterName()));
        all.addAll(List.of(more));
        return all;
    }

    static ConditionFactory eventually() {
        return await().atMost(Duration.ofSeconds(60));
    }

    static Map<Object, Object> contents(Client client, String map) {
        return new HashMap<>(client.map(map));
    }

    private static GenericRecord named(String type) {
        return compact(type).setString("name", type).build();
    }

    private static void write(IMap<Integer, Object> map, AtomicBoolean writing, AtomicInteger writes) {
        Random random = new Random(19);
        while (writing.get() && writes.incrementAndGet() < 200_000) {
            int key = random.nextInt(random.nextBoolean() ? 10 : 1500);
            switch (random.nextInt(4)) {
                case 0 -> map.delete(key);
                case 1 -> map.set(key, writes.get(), 1, HOURS, 30 * 60, SECONDS);
                default -> map.set(key, "write " + writes);
            }
            LockSupport.parkNanos(500_000);
        }
    }
}
