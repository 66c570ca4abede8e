package io.filbert.e2e.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.RoutingMode;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.server.cli.InProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/**
 * Member processes that have each other as seeds, known by their index, and the clients connected to them.
 *
 * <p>With {@code -Dfilbert.test.hazelcast=true} the members are Hazelcast's. That tests the tests: Hazelcast passes
 * those with crashes, joins and leaves, and fails those with a pause or a split.
 */
public final class Cluster implements AutoCloseable {
    static final String HAZELCAST_PROPERTY = "filbert.test.hazelcast";
    private static final int SHORT_SILENCE_SECONDS = 5;
    private static final int LONG_SILENCE_SECONDS = 25;

    private final List<MemberSpec> specs;
    private final MemberProcess[] members;
    private final List<MemberProcess> launched = new ArrayList<>();
    private final List<Client> clients = new ArrayList<>();

    /** Starts nothing yet. */
    Cluster(List<MemberSpec> specs) {
        this.specs = specs;
        members = new MemberProcess[specs.size()];
        List<String> seeds = specs.stream().map(MemberSpec::address).toList();
        String name = "cluster-" + seeds.get(0).replaceAll("\\D", "");
        specs.forEach(spec -> spec.seeds(seeds).clusterName(name));
    }

    /** Describes {@link #patient} members with equal settings. */
    public static Cluster of(int count, String settings) {
        return of(count, () -> patient().settings(settings));
    }

    static Cluster of(int count, Supplier<MemberSpec> spec) {
        return new Cluster(Stream.generate(spec).limit(count).toList());
    }

    /** Describes {@link #patient} members with persistence, each in the directory that its index names. */
    static Cluster persistent(int count, Path directories, String moreKeys) {
        return new Cluster(IntStream.range(0, count)
                .mapToObj(index -> persistent(directories.resolve(String.valueOf(index)), moreKeys))
                .toList());
    }

    /** Each round of migrations costs several syncs, so it has few partitions. */
    static MemberSpec persistent(Path directory, String moreKeys) {
        return MemberSpec.filbert()
                .settings("properties: {hazelcast.partition.count: 53, hazelcast.max.no.heartbeat.seconds: %d}"
                        .formatted(LONG_SILENCE_SECONDS))
                .settings("persistence:\n  enabled: true\n  base-dir: " + directory + "\n" + moreKeys.indent(2));
    }

    /** A member that does not take a slow machine for a failure. It still notices a crash at once. */
    static MemberSpec patient() {
        return droppingAfter(LONG_SILENCE_SECONDS);
    }

    /** A member for the tests that wait for a time-out. */
    static MemberSpec impatient() {
        return droppingAfter(SHORT_SILENCE_SECONDS);
    }

    private static MemberSpec droppingAfter(int seconds) {
        return product().settings("properties: {hazelcast.max.no.heartbeat.seconds: " + seconds + "}");
    }

    static MemberSpec product() {
        return Boolean.getBoolean(HAZELCAST_PROPERTY) ? MemberSpec.hazelcast() : MemberSpec.filbert();
    }

    static ConditionFactory eventually() {
        return await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(100));
    }

    /** Starts members at the same instant, and waits until each is ready. */
    public void start(int... indexes) {
        launch(indexes);
        IntStream.of(indexes).forEach(index -> members[index].awaitReady());
    }

    void launch(int... indexes) {
        for (int index : indexes) {
            members[index] = specs.get(index).launch();
            launched.add(members[index]);
        }
    }

    /** Starts all members, with member 0 as the oldest, and waits until the cluster is safe. */
    void startAll() {
        start(0);
        start(IntStream.range(1, members.length).toArray());
        awaitSafe(IntStream.range(0, members.length).toArray());
    }

    /** Sends all members a signal at the same instant, and waits until they have ended. */
    void endAll(String signal) {
        String pids =
                Stream.of(members).map(member -> String.valueOf(member.pid())).collect(joining(" "));
        Commands.run("sh", "-c", "kill -s " + signal + " " + pids);
        Stream.of(members).forEach(MemberProcess::awaitExit);
    }

    /** Has all members, which must have ended, start at other addresses from now on. */
    void moveToNewPorts() {
        specs.forEach(MemberSpec::moveToNewPort);
        List<String> seeds = specs.stream().map(MemberSpec::address).toList();
        specs.forEach(spec -> spec.seeds(seeds));
    }

    /** The value of a metric without labels, or -1 if the member does not show it yet. */
    long metric(int index, String name) {
        return members[index]
                .http("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(name + " "))
                .mapToLong(line -> (long) Double.parseDouble(line.substring(name.length())))
                .findAny()
                .orElse(-1);
    }

    public MemberProcess member(int index) {
        return members[index];
    }

    /** Waits until each of these members counts exactly this many in its cluster. */
    void awaitTogether(int... indexes) {
        eventually().untilAsserted(() -> assertTogether(indexes));
    }

    /** Waits until these members are a cluster with all its backups in place. */
    public void awaitSafe(int... indexes) {
        eventually().untilAsserted(() -> {
            assertTogether(indexes);
            for (int index : indexes) {
                assertThat(isSafe(index)).as("member %d is safe", index).isTrue();
            }
        });
    }

    /** Waits until a member says that it is waiting for the one that last had another's address. */
    void awaitMissing(int index, int missing) {
        eventually()
                .untilAsserted(() -> assertThat(filbert(index, "status"))
                        .contains("Missing: " + specs.get(missing).address()));
    }

    void assertTogether(int... indexes) {
        for (int index : indexes) {
            assertThat(members[index]
                            .http("/hazelcast/health/cluster-size")
                            .body()
                            .strip())
                    .as("cluster size on member %d", index)
                    .isEqualTo(String.valueOf(indexes.length));
        }
    }

    boolean isSafe(int index) {
        return members[index].http("/hazelcast/health/cluster-safe").status() == 200;
    }

    /** Runs a command against a member, and returns the exit status and all output. */
    String filbert(int index, String... words) {
        return InProcess.filbert(Stream.concat(Stream.of(words), Stream.of("--address", members[index].address()))
                .toList());
    }

    Client smartClient(int index) {
        return own(Client.smart(members[index]));
    }

    /** Returns a client that sends everything to this member for as long as the connection lasts. */
    Client clientOf(int index) {
        ClientConfig config = Client.config(members[index], RoutingMode.SINGLE_MEMBER);
        // Such a client reconnects only to the addresses that it was given.
        specs.forEach(spec -> config.getNetworkConfig().addAddress(spec.address()));
        config.setProperty("hazelcast.client.shuffle.member.list", "false");
        return own(Client.connect(config));
    }

    private Client own(Client client) {
        clients.add(client);
        return client;
    }

    /** Kills the members, and checks that nothing in the test made one print a stack trace. */
    @Override
    public void close() {
        clients.forEach(Client::close);
        launched.forEach(MemberProcess::close);
        if (!Boolean.getBoolean(HAZELCAST_PROPERTY)) {
            launched.forEach(member -> assertThat(member.log()).doesNotContain("\n\tat "));
        }
    }
}
