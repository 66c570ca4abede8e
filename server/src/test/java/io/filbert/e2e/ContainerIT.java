package io.filbert.e2e;

import static io.filbert.e2e.harness.Bytes.KIB;
import static io.filbert.e2e.harness.Bytes.MIB;
import static io.filbert.e2e.harness.Wire.data;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hazelcast.aggregation.Aggregators;
import com.hazelcast.core.HazelcastOverloadException;
import com.hazelcast.map.IMap;
import com.hazelcast.map.QueryResultSizeExceededException;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Certificates;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.harness.MemoryCgroup;
import io.filbert.e2e.harness.RawClient;
import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Threads;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.server.cli.InProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Members with default settings, started by the launcher in cgroups of 512 MiB whose limit the kernel enforces. */
@EndToEnd
@Tag("all")
final class ContainerIT {
    private static final int LIMIT_BYTES = 512 * MIB;
    private static final String MANY_CPUS = "-XX:ActiveProcessorCount=128";
    private static final int ADD_ENTRY_LISTENER = 0x011900;
    private static final int MAP_VALUES = 0x012400;
    private static final int OVERLOAD = 20;
    private static final int RESULT_TOO_LARGE = 41;
    private static final String MAP = "container";
    private static final int VALUE_BYTES = 20 * KIB;

    private final List<MemoryCgroup> cgroups = new ArrayList<>();
    private final List<MemberProcess> members = new ArrayList<>();
    private final List<RawClient> stalled = new CopyOnWriteArrayList<>();

    @AfterEach
    void nobodyRanOutOfMemory() throws IOException {
        try {
            for (MemoryCgroup cgroup : cgroups) {
                assertThat(cgroup.kills()).as("processes killed by the kernel").isZero();
            }
            for (MemberProcess member : members) {
                assertThat(member.isAlive()).isTrue();
                assertThat(member.log()).doesNotContain("OutOfMemoryError", "ERROR");
            }
        } finally {
            members.forEach(MemberProcess::close);
            cgroups.forEach(MemoryCgroup::close);
            for (RawClient raw : stalled) {
                raw.close();
            }
            List.of(members, cgroups, stalled).forEach(List::clear);
        }
    }

    @Test
    void aFullMemberOnManyCpusSurvivesPipeliningValuesAndListenersThatStopReading() throws Exception {
        MemberProcess member = start(MemberSpec.filbert().jvmOptions(MANY_CPUS));
        assertThat(member.residentBytes()).as("when empty").isLessThan(LIMIT_BYTES / 2);

        overload(() -> RawClient.authenticated(member));
    }

    @Test
    @Tag("long")
    void soDoesOneWithTls() throws Exception {
        Certificates authority = Certificates.create().issue("member");
        SSLContext trust = authority.context(null);
        MemberProcess member = start(MemberSpec.filbert()
                .jvmOptions(MANY_CPUS)
                .network("ssl: {enabled: true, properties: {keyFile: %s, keyCertChainFile: %s}}"
                        .formatted(authority.file("member.key"), authority.file("member.crt"))));

        overload(() -> RawClient.authenticated(member, trust));
    }

    /** The connections are to one member, so half of the calls, results and events cross the link. */
    @Test
    @Tag("long")
    void soDoTwoThatKeepBackupsAndForwardCalls() throws Exception {
        MemberSpec first = MemberSpec.filbert().settings("properties: {hazelcast.max.no.heartbeat.seconds: 60}");
        MemberProcess member = start(first);
        MemberProcess other = start(MemberSpec.filbert()
                .settings("properties: {hazelcast.max.no.heartbeat.seconds: 60}")
                .clusterName(member.clusterName())
                .seeds(List.of(member.address())));
        awaitSafePair(member, other);
        byte[] largest = data(new byte[limit(member, "values of (\\d+) MiB") * MIB]);
        try (RawClient raw = RawClient.authenticated(member)) {
            for (int key = 0; key < 8; key++) {
                raw.call(Wire.set(1, "large", data(key), largest)).requireSuccess();
            }
            // Each partition's call is forwarded by itself, and its answer cannot be pushed back.
            for (int i = 0; i < 20; i++) {
                stall(RawClient.authenticated(member), 8, key -> Wire.get(key, "large", data(key)));
            }
            await().atMost(Duration.ofSeconds(60)).until(() -> member.log().contains("it stalled"));
            // The member closes them a few at a time, each after 10 s.
            for (RawClient silent : stalled) {
                silent.close();
            }
            assertThat(raw.call(Wire.get(1, "large", data(0))).value().length).isEqualTo(largest.length);
        }

        overload(() -> RawClient.authenticated(member));
    }

    @Test
    @Tag("long")
    void asManyConnectionsAsItAllowsMayAllStopReading() throws Exception {
        MemberProcess member = start(MemberSpec.filbert());
        int most = limit(member, "(\\d+) connections");
        try (RawClient healthy = RawClient.authenticated(member)) {
            int count = fill(healthy);
            for (int i = 1; i < most; i++) {
                stalled.add(RawClient.authenticated(member));
            }
            assertThatThrownBy(() -> RawClient.authenticated(member))
                    .isInstanceOfAny(AssertionError.class, IOException.class);
            assertThat(member.log()).contains("network.max-connections is " + most);

            byte[] gets = pipeline(500, key -> Wire.get(key, MAP, data(key)));
            for (RawClient raw : stalled) {
                raw.send(gets);
            }

            assertThat(healthy.call(Wire.wholeMap(Wire.MAP_SIZE, 1, MAP)).firstInt())
                    .isEqualTo(count);
            await().atMost(Duration.ofSeconds(60)).until(() -> member.log().contains("it stalled"));
        }
    }

    @Test
    void whatIsBeyondALimitIsRefusedByNameAndTheRestGoesOn() throws Exception {
        MemberProcess member = start(MemberSpec.filbert());
        int valueMib = limit(member, "values of (\\d+) MiB");
        try (Client client = Client.smart(member)) {
            IMap<Integer, byte[]> map = client.map(MAP);
            byte[] largest = Bytes.random(1, valueMib * MIB);
            for (int key = 0; key < 8; key++) {
                map.set(key, largest);
            }

            for (int mib : new int[] {valueMib + 1, 118, 200}) {
                assertThatThrownBy(() -> map.set(0, new byte[mib * MIB]))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("of at most " + valueMib + " MiB");
            }
            assertThatThrownBy(map::values).isInstanceOf(QueryResultSizeExceededException.class);

            assertThat(map.get(0)).isEqualTo(largest);
            assertThat(member.log()).doesNotContain("Closing the connection");
        }
    }

    @Test
    void theSmallestMemberLimitsTheValuesAndMapsOfItsCluster() throws Exception {
        String patience = "properties: {hazelcast.max.no.heartbeat.seconds: 60}";
        MemberProcess large = MemberSpec.filbert().settings(patience).start();
        members.add(large);
        try (RawClient raw = RawClient.authenticated(large)) {
            MemberProcess small = start(MemberSpec.filbert()
                    .settings(patience)
                    .clusterName(large.clusterName())
                    .seeds(List.of(large.address())));
            awaitSafePair(large, small);
            int valueMib = limit(small, "values of (\\d+) MiB");
            var tooLarge = Wire.set(1, MAP, data(0), data(new byte[(valueMib + 1) * MIB]));

            assertThat(raw.call(tooLarge).errorCode()).isEqualTo(Reply.ILLEGAL_ARGUMENT);
            raw.call(Wire.set(1, MAP, data(0), data(new byte[valueMib * MIB]))).requireSuccess();
            var newMaps = IntStream.range(1, limit(small, "(\\d+) maps"))
                    .mapToObj(i -> Wire.set(i, MAP + i, data(i), data(i)));
            raw.callAll(newMaps.toList()).forEach(Reply::requireSuccess);
            assertThat(raw.call(Wire.set(1, "one more", data(0), data(0))).errorCode())
                    .isEqualTo(Reply.ILLEGAL_ARGUMENT);

            assertThat(small.terminate()).isZero();
            members.remove(small);
            await().atMost(Duration.ofSeconds(60))
                    .untilAsserted(() -> raw.call(tooLarge).requireSuccess());
        }
    }

    @Test
    void queriesThatGatherOnTheHeapShareIt() throws Exception {
        MemberProcess member = start(MemberSpec.filbert());
        int count = 4000;
        try (Client client = Client.smart(member)) {
            try (RawClient raw = RawClient.authenticated(member)) {
                raw.callAll(IntStream.range(0, count)
                                .mapToObj(key -> Wire.set(key, MAP, data(key), data(key + "x".repeat(KIB))))
                                .toList())
                        .forEach(Reply::requireSuccess);
            }
            IMap<Long, String> map = client.map(MAP);
            Threads.inParallel(6, connection -> {
                try (Client own = Client.smart(member)) {
                    Threads.inParallel(16, thread -> {
                        try {
                            assertThat(own.map(MAP)
                                            .aggregate(Aggregators.distinct())
                                            .size())
                                    .isEqualTo(count);
                        } catch (HazelcastOverloadException refused) {
                            assertThat(refused).hasMessageContaining("memory for results");
                        }
                    });
                }
            });

            assertThat(map.aggregate(Aggregators.distinct()).size()).isEqualTo(count);
        }
    }

    @Test
    void theStoreCannotBeGrownBeyondTheBudget() {
        MemberProcess member = start(MemberSpec.filbert());

        assertThat(resize(member, "400MB")).contains("to 128 MiB while this member runs");
        assertThat(resize(member, "64MB")).startsWith("0");
        assertThat(resize(member, "128MB")).startsWith("0");
    }

    @Test
    void aCapacityThatDoesNotFitIsRefusedAtTheStart() {
        try (MemoryCgroup cgroup = MemoryCgroup.of(LIMIT_BYTES);
                MemberProcess member = MemberSpec.filbert()
                        .settings("native-memory: {capacity: 400 MB}")
                        .inContainer(cgroup)
                        .launch()) {
            assertThat(member.awaitExit()).isNotZero();
            assertThat(member.log()).contains("of memory and has 512 MiB", "400 MiB for the store");
        }
    }

    /** Fills the store, and then asks for several times the container's memory in events, replies and results. */
    private void overload(Callable<RawClient> connect) throws Exception {
        int count;
        try (RawClient raw = connect.call()) {
            count = fill(raw);
        }
        for (int i = 0; i < 6; i++) {
            byte[] allEventsWithValues = {1, -1, 0, 0, 0, 0};
            RawClient listener = connect.call();
            stalled.add(listener);
            listener.call(Wire.request(ADD_ENTRY_LISTENER, 1, -1, allEventsWithValues, Frame.of(MAP)))
                    .requireSuccess();
        }
        for (int i = 0; i < 12; i++) {
            stall(connect.call(), 1000, key -> Wire.get(key, MAP, data(key)));
        }
        Threads.inParallel(8, thread -> {
            try (RawClient raw = connect.call()) {
                if (thread < 2) {
                    askForAllValues(raw);
                } else {
                    overwriteAndRead(raw, thread, count);
                }
            }
        });
        try (RawClient raw = connect.call()) {
            assertThat(raw.call(Wire.wholeMap(Wire.MAP_SIZE, 1, MAP)).firstInt())
                    .isEqualTo(count);
        }
    }

    private static void askForAllValues(RawClient raw) throws IOException {
        for (int round = 0; round < 4; round++) {
            var calls = IntStream.range(0, 4).mapToObj(id -> Wire.wholeMap(MAP_VALUES, id, MAP));
            assertThat(raw.callAll(calls.toList())).extracting(Reply::errorCode).isSubsetOf(OVERLOAD, RESULT_TOO_LARGE);
        }
    }

    private static void overwriteAndRead(RawClient raw, int thread, int count) throws IOException {
        int depth = 500;
        for (int round = 0; round < 3; round++) {
            int first = (thread * 3 + round) * depth % (count - depth);
            raw.send(pipeline(depth, i -> Wire.set(i, MAP, data(first + i), value(first + i))));
            for (int i = 0; i < depth; i++) {
                raw.receive().requireSuccess();
            }
            raw.send(pipeline(depth, i -> Wire.get(first + i, MAP, data(first + i))));
            for (int i = 0; i < depth; i++) {
                Reply reply = raw.receive();
                assertThat(reply.value()).isEqualTo(value((int) reply.correlationId()));
            }
        }
    }

    /** Writes keys from 0 on until the store is full, and makes room for overwrites. Returns how many are left. */
    private static int fill(RawClient raw) throws IOException {
        int batch = 100;
        for (int from = 0; ; from += batch) {
            var sets = IntStream.range(from, from + batch).mapToObj(key -> Wire.set(key, MAP, data(key), value(key)));
            if (raw.callAll(sets.toList()).stream()
                    .anyMatch(reply -> reply.errorCode() == Reply.NATIVE_OUT_OF_MEMORY)) {
                int count = from - 4 * batch;
                var deletes = IntStream.range(count, from + batch).mapToObj(key -> Wire.delete(key, MAP, data(key)));
                raw.callAll(deletes.toList()).forEach(Reply::requireSuccess);
                return count;
            }
        }
    }

    private void stall(RawClient raw, int count, IntFunction<List<Frame>> request) throws IOException {
        stalled.add(raw);
        raw.send(pipeline(count, request));
    }

    private MemberProcess start(MemberSpec spec) {
        MemoryCgroup cgroup = MemoryCgroup.of(LIMIT_BYTES);
        cgroups.add(cgroup);
        MemberProcess member = spec.inContainer(cgroup).start();
        members.add(member);
        await().until(() -> member.log().contains("in 512 MiB of memory"));
        return member;
    }

    private static void awaitSafePair(MemberProcess one, MemberProcess other) {
        await().atMost(Duration.ofSeconds(60))
                .until(() ->
                        one.http("/hazelcast/health/cluster-size").body().trim().equals("2")
                                && other.http("/hazelcast/health/cluster-safe").status() == 200);
    }

    private static String resize(MemberProcess member, String size) {
        return InProcess.filbert(List.of("capacity", "--address", member.address(), "dram", size));
    }

    /** A figure of the summary that the member has printed. */
    private static int limit(MemberProcess member, String pattern) {
        Matcher matcher = Pattern.compile("Limits:.*?" + pattern).matcher(member.log());
        assertThat(matcher.find()).as(pattern).isTrue();
        return Integer.parseInt(matcher.group(1));
    }

    private static byte[] pipeline(int count, IntFunction<List<Frame>> request) {
        return Bytes.concat(
                IntStream.range(0, count).mapToObj(request).map(Wire::encode).toArray(byte[][]::new));
    }

    private static byte[] value(int key) {
        return data(Bytes.random(key, VALUE_BYTES));
    }
}
