package io.filbert.e2e.importing;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.map.IMap;
import io.filbert.e2e.cluster.Cluster;
import io.filbert.e2e.harness.Certificates;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.server.cli.InProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The source is Filbert. This class also has the tests that do not depend on the kind of source. */
@Tag("all")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class ImportFromFilbertIT extends ImportContract {
    private final MemberSpec source = MemberSpec.filbert().settings("native-memory: {capacity: 512 MB}");

    @Override
    List<MemberProcess> startSource() {
        return List.of(source.start());
    }

    @Test
    void leavesWhatTheTargetHasUnlessToldToReplaceIt() {
        IMap<Object, Object> copy = to.map("kept.\033[2J");
        from.map("kept.\033[2J").set("line\nbreak", "the source's");
        IntStream.range(0, 25).forEach(i -> copy.set(i, i));
        assertThat(once("kept"))
                .startsWith("3 ")
                .contains("Only in the target: 25 entries", "\n  and 15 more\n", "--replace");

        copy.set("line\nbreak", "the target's");
        assertThat(once("kept"))
                .startsWith("1 ")
                .contains("\n  map 'kept.\\x1b[2J', key 'line\\x0abreak'\n")
                .doesNotContain("\033");
        assertThat(copy.get("line\nbreak")).isEqualTo("the target's");

        assertThat(once("kept", "--replace")).startsWith("0 ");
        assertThat(contents(to, "kept.\033[2J")).isEqualTo(contents(from, "kept.\033[2J"));

        to.map("kept.empty");
        to.map("kept.destroyed at the source").set(1, 1);
        assertThat(once("kept", "--replace"))
                .startsWith("3 ")
                .contains("Only in the target: 1 map\n  map 'kept.destroyed at the source'\n");
    }

    @Test
    void doesNotWaitForAKeyThatIsLockedInTheTarget() {
        from.map("locked.map").set(1, 1);
        from.map("locked.map").set(2, 2);
        to.map("locked.map").lock(1);

        assertThat(once("locked"))
                .startsWith("1 ")
                .contains("Missing from the target: 1 entry\n  map 'locked.map', key 1\n");
        assertThat(contents(to, "locked.map")).containsOnlyKeys(2);
    }

    @Test
    void copiesMoreThanItsHeapHoldsAfterSmallValues() throws Exception {
        IntStream.range(0, 2000).forEach(i -> from.map("large.a").set(i, i));
        IntStream.range(0, 80).forEach(i -> from.map("large.b").set(i, new byte[1 << 20]));
        try (ImportProcess job = new ImportProcess(arguments("large"))) {
            assertThat(job.awaitExit()).startsWith("0 ").contains("Compared 2,080 entries in 2 maps");
        }
        assertThat(to.map("large.b").size()).isEqualTo(80);
        from.map("large.b").destroy();
        to.map("large.b").destroy();
    }

    @Test
    void logsInToEachSideAndSaysWhenTheTargetIsFull(@TempDir Path directory) throws Exception {
        Path password = Files.writeString(directory.resolve("password"), "a long enough password\n");
        Certificates authority = Certificates.create().issue("member");
        try (MemberProcess small = MemberSpec.filbert()
                .settings("native-memory: {capacity: 16 MB}")
                .settings("security: {password: a long enough password, member-password: another long password}")
                .network(
                        "ssl: {enabled: true, properties: {keyFile: %s, keyCertChainFile: %s, trustCertCollectionFile: %s}}"
                                .formatted(
                                        authority.file("member.key"),
                                        authority.file("member.crt"),
                                        authority.file("ca.crt")))
                .start()) {
            from.map("secret").set(1, 1);
            IntStream.range(0, 20).forEach(i -> from.map("too much").set(i, new byte[1 << 20]));
            String into =
                    side("--from", sources.get(0)) + side("--address", small) + "--ca " + authority.file("ca.crt");
            String login = " --user filbert --password-file " + password;
            String outOf = side("--from", small) + side("--address", target) + "--from-ca " + authority.file("ca.crt");

            assertThat(run(into + " --map secret")).startsWith("2 The target: ").contains("does it need a password");
            assertThat(run(into + login + " --map secret")).startsWith("0 ");
            assertThat(run(outOf + login.replace(" --", " --from-") + " --map secret"))
                    .startsWith("0 ");
            assertThat(to.map("secret").get(1)).isEqualTo(1);
            assertThat(run(into + login + " --map too*"))
                    .startsWith("2 ")
                    .containsPattern("The target: .*(full|memory)");
        }
    }

    @ParameterizedTest(name = "with member {0}")
    @CsvSource({"1, The target has lost partitions", "0, The target has lost"})
    void failsWhenTheTargetLosesItsCopies(int dying, String reason) throws Exception {
        IntStream.range(0, 100).forEach(i -> from.map("fragile").set(i, i));
        try (Cluster cluster = Cluster.of(2, "map: {fragile: {backup-count: 0}}")) {
            cluster.start(0);
            cluster.start(1);
            cluster.awaitSafe(0, 1);
            String command = "import --follow --map fragile " + side("--from", sources.get(0))
                    + side("--address", cluster.member(0));
            try (ImportProcess job = new ImportProcess(List.of(command.strip().split(" ", -1)))) {
                job.awaitCaughtUp();
                cluster.member(dying).kill();

                assertThat(job.awaitExit()).startsWith("2 ").contains(reason);
            }
        }
    }

    @Test
    void refusesWrongArguments() {
        String source = side("--from", sources.get(0));
        String both = source + side("--address", target);

        assertThat(run(source + side("--address", sources.get(0))))
                .isEqualTo("2 --from and --address lead to the same cluster");
        assertThat(run(source)).startsWith("2 Missing required option: '--address");
        assertThat(run(side("--address", target))).startsWith("2 Missing required option: '--from");
        assertThat(run(source + "--address 127.0.0.1:99999")).startsWith("2 --address: the port");
        assertThat(run(side("--address", target) + "--from " + sources.get(0).address()))
                .startsWith("2 The source: ")
                .contains("is its cluster-name 'dev'");
        assertThat(run(both + "--map typo")).isEqualTo("2 The source has no map that matches 'typo'");
        assertThat(run(both + "--from-user ann")).startsWith("2 --from-user needs a password");
        assertThat(run(both + "--temp-dir /no/such/directory")).startsWith("2 Cannot write a temporary file");
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void keepsTheCopyWhenTheSourceComesBackEmpty() throws Exception {
        from.map("restart.map").set(1, 1);
        try (ImportProcess job = new ImportProcess(arguments("restart", "--follow"))) {
            job.awaitCaughtUp();
            sources.get(0).kill();
            sources = startSource();

            assertThat(job.awaitExit()).startsWith("2 ").contains("The source has restarted");
        }
        assertThat(to.map("restart.map").get(1)).isEqualTo(1);
    }

    private static String side(String option, MemberProcess member) {
        String nameOption = option.equals("--from") ? " --from-cluster-name " : " --cluster-name ";
        return option + " " + member.address() + nameOption + member.clusterName() + " ";
    }

    private static String run(String arguments) {
        return InProcess.filbert(List.of(("import " + arguments.strip()).split(" ", -1)));
    }
}
