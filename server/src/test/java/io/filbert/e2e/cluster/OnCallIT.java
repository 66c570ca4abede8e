package io.filbert.e2e.cluster;

import static io.filbert.e2e.cluster.Cluster.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.jr.ob.JSON;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.RoutingMode;
import com.hazelcast.config.IndexType;
import com.hazelcast.map.IMap;
import com.hazelcast.map.listener.EntryAddedListener;
import com.hazelcast.query.Predicates;
import io.filbert.client.FilbertClient;
import io.filbert.e2e.cache.Managers;
import io.filbert.e2e.client.OwnClients;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.RawClient;
import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Three members with users, asked through one of them what somebody on call would ask. */
@EndToEnd
@Tag("all")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class OnCallIT {
    private static final String PASSWORD = "app-hunter2";
    private static final String USERS = """
            filbert:
              security:
                member-password: member-hunter2
                realms:
                  - name: apps
                    authentication:
                      simple:
                        users:
                          - {username: admin, password: app-hunter2, roles: [admin]}
                          - {username: ops, password: app-hunter2, roles: [monitor]}
                          - {username: gains, password: app-hunter2, roles: [gains]}
                          - {username: loses, password: app-hunter2, roles: [loses]}
                          - {username: leaves, password: app-hunter2, roles: [admin]}
                client-authentication: {realm: apps}
                client-permissions:
                  all: {principal: admin}
                  management: {principal: monitor}
                  map:
                    - {name: "top.open", principal: monitor, actions: [read]}
                    - {name: "news", principal: gains, actions: [read]}
                    - {name: "news", principal: loses, actions: [read, listen]}
            """;

    private final Path directory = Checkout.newWorkDirectory("on-call");
    private final Path usersFile = directory.resolve("users.yaml");
    private final Path passwordFile = directory.resolve("password");
    private Cluster cluster;
    private Client app;

    @BeforeAll
    void start() throws IOException {
        Files.writeString(usersFile, USERS);
        Files.writeString(passwordFile, PASSWORD);
        cluster = Cluster.of(3, """
                import: [%s]
                split-brain-protection: {three: {enabled: true, minimum-cluster-size: 3}}
                map:
                  list.carts: {backup-count: 2, time-to-live-seconds: 3600}
                  guarded: {split-brain-protection-ref: three}
                """.formatted(usersFile));
        cluster.startAll();
        app = connect("admin", config -> config.setInstanceName("checkout").setLabels(Set.of("eu")));
    }

    @AfterAll
    void stop() {
        app.close();
        cluster.close();
    }

    @Test
    void topFindsTheHotAndTheBigKeysOfAllMembersAndHidesThoseThatTheUserMayNotRead() throws IOException {
        IMap<String, Object> open = app.map("top.open");
        IMap<String, Object> secret = app.map("top.secret");
        open.putAll(IntStream.range(0, 5000).boxed().collect(Collectors.toMap(i -> "k" + i, i -> i)));
        String remote = keyOn(2, "hot");
        String big = keyOn(1, "big");
        open.set(big, new byte[300_000]);
        secret.set("card-4711", new byte[200_000]);

        Map<String, Object> top = during(
                round -> {
                    IntStream.range(0, 6).forEach(i -> open.get(remote));
                    IntStream.range(0, 3).forEach(i -> secret.set("card-42", i));
                    open.get("k" + round % 5000);
                },
                () -> json("ops", "top", "top.*", "--seconds", "2"));

        assertThat(rows(top, "hotKeys").get(0))
                .containsEntry("name", "top.open")
                .containsEntry("key", remote)
                .containsEntry("writesPerSecond", 0.0);
        assertThat(rows(top, "hotKeys").get(1))
                .containsEntry("name", "top.secret")
                .containsEntry("keyHidden", true)
                .containsEntry("readsPerSecond", 0.0);
        assertThat(rows(top, "hotObjects")).map(row -> row.get("name")).containsExactly("top.open", "top.secret");
        assertThat(rows(top, "bigKeys").get(0))
                .containsEntry("key", big)
                .containsEntry("bytes", 300_012 + 12 + big.length());
        assertThat(rows(top, "bigKeys").get(1))
                .containsEntry("name", "top.secret")
                .containsEntry("keyHidden", true);
        assertThat(top).containsEntry("unanswered", List.of());
        assertThat(top.toString()).doesNotContain("card", HexFormat.of().formatHex("card".getBytes(UTF_8)));
        assertThat(run("admin", "top", "top.secret", "--seconds", "1"))
                .startsWith("0 ")
                .contains("among 2 of 2", "card-4711");
        assertThat(run("admin", "top", "--seconds", "11"))
                .startsWith("2 ")
                .contains("'seconds' has to be from 1 to 10");
        assertThat(run("gains", "top")).startsWith("2 ").contains("lacks the permission 'management'");
    }

    @Test
    void clientsAreShownWithWhoIsBusySlowToReadOrRefused() throws IOException {
        app.map("large").set(keyOn(1, "large"), new byte[1 << 20]);
        try (RawClient stuck = logIn(1, "stuck", "admin", PASSWORD);
                RawClient denied = logIn(2, "denied", "ops", PASSWORD);
                RawClient stranger = logIn(2, "stranger", "ops", "wrong-hunter2")) {
            for (int id = 0; id < 40; id++) {
                stuck.send(Wire.get(id, "large", Wire.data(keyOn(1, "large"))));
            }
            assertThat(mayRead(denied, "payroll")).isFalse();
            eventually()
                    .untilAsserted(() -> assertThat(named(json("ops", "clients"), "clients", "stuck"))
                            .containsEntry("slowToRead", true));

            Map<String, Object> report = during(round -> app.map("large").get(round), () -> json("ops", "clients"));

            Map<String, Object> busy = named(report, "clients", "checkout");
            assertThat(busy)
                    .containsEntry("labels", List.of("eu"))
                    .containsEntry("type", "JVM")
                    .containsEntry("user", "admin")
                    .containsEntry("slowToRead", false);
            assertThat((String) busy.get("version")).startsWith("5.");
            assertThat((List<?>) busy.get("members")).hasSize(3);
            assertThat((Double) busy.get("requestsPerSecond")).isPositive();
            assertThat(named(report, "clients", "denied"))
                    .containsEntry("errors", 1)
                    .containsEntry("requestsPerSecond", 0.0)
                    .containsEntry("lastError", "The user 'ops' lacks the permission 'read' on the map 'payroll'");
            assertThat(named(report, "turnedAway", "stranger"))
                    .containsEntry("reason", "a wrong user name or password")
                    .containsEntry("member", cluster.member(2).address());
            assertThat(run("ops", "clients"))
                    .startsWith("0 ")
                    .contains("checkout", "SLOW TO READ", "Not let in", "stranger")
                    .doesNotContain("hunter2");
        }
    }

    @Test
    void anErrorThatQuotesAValueIsShownOnlyToWhoMayReadEverything() {
        try (Client asker = connect("admin", config -> config.setInstanceName("asker"))) {
            IMap<Integer, Integer> pins = asker.map("pins");
            pins.set(1, 1);
            assertThatThrownBy(() -> pins.keySet(Predicates.equal("this", "card-4711")))
                    .hasMessageContaining("card-4711");

            assertThat((String)
                            named(json("admin", "clients"), "clients", "asker").get("lastError"))
                    .contains("card-4711");
            assertThat(run("ops", "clients", "--json"))
                    .contains("(the message is hidden)")
                    .doesNotContain("card-4711");
        }
    }

    @Test
    void theListHasEveryObjectWithItsSizeAndSettings() throws IOException {
        IntStream.range(0, 100).forEach(key -> app.map("list.carts").set(key, key));
        app.map("list.carts").addIndex(IndexType.HASH, "this");
        app.instance().getQueue("list.jobs").addAll(List.of(1, 2, 3));
        app.instance().getTopic("list.news");

        Map<String, Object> report = json("ops", "map", "list", "list.*");

        assertThat(rows(report, "objects"))
                .map(row -> List.of(
                        row.get("type"),
                        row.get("name"),
                        row.get("entries"),
                        row.get("backupEntries"),
                        row.get("changedSettings")))
                .containsExactly(
                        List.of(
                                "map",
                                "list.carts",
                                100,
                                200,
                                List.of("backup-count", "indexes", "time-to-live-seconds")),
                        List.of("queue", "list.jobs", 3, 3, List.of()),
                        List.of("topic", "list.news", 0, 0, List.of()));
        assertThat(run("ops", "map", "list"))
                .startsWith("0 ")
                .contains("backup-count: 2, indexes: [HASH [this]], time-to-live-seconds: 3600");
        assertThat(run("ops", "map", "list", "list.*", "--limit", "1"))
                .contains("list.carts")
                .endsWith("and 2 smaller ones");
        assertThat(run("ops", "map", "list", "--cluster-name", "other"))
                .startsWith("2 ")
                .contains("its cluster is");
    }

    @Test
    void theOtherStructuresShowUpToo() {
        app.instance().getSet("other.set").add(new byte[3000]);
        app.instance().getMultiMap("other.multimap").put("k", 1);
        app.instance().getRingbuffer("other.ring").add(1);
        app.instance().getPNCounter("other.counter").incrementAndGet();
        Managers.managerOf(app)
                .createCache("other.cache", new MutableConfiguration<>().setStatisticsEnabled(true))
                .put("cached", new byte[4000]);
        try (FilbertClient own = OwnClients.builder(cluster.member(0))
                .credentials("admin", PASSWORD)
                .connect()) {
            own.getCPSubsystem().getAtomicLong("other.long").set(1);
        }

        assertThat(rows(json("ops", "map", "list"), "objects"))
                .filteredOn(row -> ((String) row.get("name")).contains("other."))
                .hasSize(6)
                .allSatisfy(row ->
                        assertThat((Integer) row.get("bytes")).as("%s", row).isPositive());
        List<Map<String, Object>> big = rows(json("admin", "top", "*other.cache", "--seconds", "1"), "bigKeys");
        assertThat(big)
                .singleElement()
                .satisfies(row -> assertThat(row).containsEntry("type", "cache").containsEntry("key", "cached"));
    }

    @Test
    void aMemberMayStopUnlessSomethingWouldBeRefusedAfterwards() {
        eventually()
                .untilAsserted(() -> assertThat(run("ops", "may-stop"))
                        .startsWith("0 Yes, " + cluster.member(0).address() + " may stop now."));
        app.map("guarded").set(1, 1);
        eventually()
                .untilAsserted(() -> assertThat(run("ops", "may-stop"))
                        .startsWith("1 No")
                        .contains("Split-brain protection needs 3 members for the map 'guarded'"));
        app.map("guarded").destroy();
    }

    @Test
    void aReloadReachesEveryMemberAndItsOpenConnections() throws IOException {
        app.map("news").set("a", 1);
        app.map("archive").set("a", 1);
        BlockingQueue<Object> heard = new LinkedBlockingQueue<>();
        try (RawClient gains = logIn(1, "gains", "gains", PASSWORD);
                RawClient leaves = logIn(2, "leaves", "leaves", PASSWORD);
                RawClient stays = logIn(2, "stays", "admin", PASSWORD);
                Client loses = connect("loses", config -> {})) {
            loses.map("news")
                    .addEntryListener((EntryAddedListener<Object, Object>) event -> heard.add(event.getKey()), true);
            app.map("news").set("before", 1);
            eventually().until(() -> heard.contains("before"));
            assertThat(mayRead(gains, "archive")).isFalse();

            Files.writeString(usersFile, USERS + "      nonsense: 1\n");
            assertThat(run("admin", "reload"))
                    .startsWith("1 ")
                    .contains("nonsense", cluster.member(2).address() + " is left out");
            Files.writeString(usersFile, USERS.substring(0, USERS.indexOf("    client-permissions:")));
            assertThat(run("admin", "reload")).startsWith("1 ").contains("nobody could reload again");
            assertThat(mayRead(leaves, "news")).isTrue();

            Files.writeString(
                    usersFile,
                    USERS.replace("username: leaves", "username: joins")
                            .replace("\"news\", principal: gains", "\"*\", principal: gains")
                            .replace("[read, listen]", "[read]"));
            assertThat(run("ops", "reload")).startsWith("2 ").contains("lacks the permission 'all'");
            assertThat(rows(json("admin", "reload"), "members"))
                    .map(row -> row.get("member") + " " + row.get("closedConnections"))
                    .containsExactlyInAnyOrder(
                            cluster.member(0).address() + " 1",
                            cluster.member(1).address() + " 1",
                            cluster.member(2).address() + " 2");

            assertThat(mayRead(gains, "archive")).isTrue();
            assertThat(mayRead(stays, "archive")).isTrue();
            assertThat(leaves.isClosedByMember()).isTrue();
            assertThat(run("leaves", "slow")).startsWith("2 ").contains("status 401");
            assertThat(run("joins", "slow")).startsWith("0 ");
            eventually().ignoreExceptions().until(() -> loses.map("news").containsKey("a"));
            eventually()
                    .untilAsserted(() -> assertThat(run("ops", "clients"))
                            .contains("lacks the permission 'listen' on the map 'news'"));
            app.map("news").set("after", 1);
            assertThat(loses.map("news").get("after")).isEqualTo(1);
            assertThat(heard).containsExactly("before");
        }
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aPausedMemberMakesCallsSlowAndNobodyMayStop() throws Exception {
        IMap<String, Object> carts = app.map("list.carts");
        String own = keyOn(0, "own");
        String remote = keyOn(2, "remote");
        carts.set(own, 0);
        try (RawClient waiting = logIn(1, "waiting", "admin", PASSWORD)) {
            cluster.member(2).signal("STOP");
            Future<?> write;
            try {
                write = carts.setAsync(own, 1).toCompletableFuture();
                waiting.send(Wire.get(1, "list.carts", Wire.data(remote)));
                waiting.send(Wire.wholeMap(Wire.MAP_SIZE, 2, "list.carts"));
                assertThat(run("ops", "may-stop"))
                        .startsWith("1 No")
                        .contains("Nothing is known of member "
                                + cluster.member(2).address());
            } finally {
                cluster.member(2).signal("CONT");
            }
            write.get();
            waiting.receive().requireSuccess();
            waiting.receive().requireSuccess();
        }
        carts.delete(own);

        eventually()
                .untilAsserted(() -> assertThat(rows(json("ops", "slow", "--limit", "1000"), "calls"))
                        .filteredOn(row -> (Integer) row.get("longestMillis") > 1000)
                        .map(row -> row.get("operation") + " " + row.get("object") + " "
                                + ((Map<?, ?>) row.get("client")).get("name") + " " + row.get("member"))
                        .contains(
                                "Map.set list.carts checkout "
                                        + cluster.member(0).address(),
                                "Map.get list.carts waiting "
                                        + cluster.member(1).address(),
                                "Map.size list.carts waiting "
                                        + cluster.member(1).address()));
        assertThat(run("ops", "slow")).contains("backups or the log", "a walk over the partitions");
    }

    private Client connect(String user, Consumer<ClientConfig> more) {
        ClientConfig config = Client.config(cluster.member(0), RoutingMode.ALL_MEMBERS);
        config.getSecurityConfig().setUsernamePasswordIdentityConfig(user, PASSWORD);
        more.accept(config);
        return Client.connect(config);
    }

    private RawClient logIn(int member, String name, String user, String password) throws IOException {
        List<Frame> request =
                new ArrayList<>(Wire.authentication(cluster.member(member).clusterName(), name));
        request.set(2, Frame.of(user));
        request.set(3, Frame.of(password));
        RawClient client = RawClient.connect(cluster.member(member));
        client.send(Wire.preamble());
        client.call(request);
        return client;
    }

    private static boolean mayRead(RawClient client, String map) throws IOException {
        return client.call(Wire.get(7, map, Wire.data("a"))).errorCode() == Reply.NO_ERROR;
    }

    private String keyOn(int member, String prefix) {
        return IntStream.range(0, 1000)
                .mapToObj(i -> prefix + i)
                .filter(key -> app.instance()
                                .getPartitionService()
                                .getPartition(key)
                                .getOwner()
                                .getAddress()
                                .getPort()
                        == cluster.member(member).port())
                .findFirst()
                .orElseThrow();
    }

    /** Repeats a round of calls for as long as a command runs. */
    private static <T> T during(IntConsumer round, Supplier<T> command) {
        CompletableFuture<T> result = CompletableFuture.supplyAsync(command, task -> new Thread(task).start());
        for (int i = 0; !result.isDone(); i++) {
            round.accept(i);
        }
        return result.join();
    }

    private String run(String user, String... words) {
        return cluster.filbert(
                0,
                Stream.concat(Stream.of(words), Stream.of("--user", user, "--password-file", passwordFile.toString()))
                        .toArray(String[]::new));
    }

    private Map<String, Object> json(String user, String... words) {
        String output =
                run(user, Stream.concat(Stream.of(words), Stream.of("--json")).toArray(String[]::new));
        assertThat(output).startsWith("0 {");
        try {
            return JSON.std.mapFrom(output.substring(2));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @SuppressWarnings("unchecked")
    private static List<Map<String, Object>> rows(Map<String, Object> report, String list) {
        return (List<Map<String, Object>>) report.get(list);
    }

    private static Map<String, Object> named(Map<String, Object> report, String list, String name) {
        return rows(report, list).stream()
                .filter(row -> row.get("name").equals(name))
                .findAny()
                .orElseThrow(() -> new AssertionError(name + " is not in " + report));
    }
}
