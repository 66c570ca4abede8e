package io.filbert.e2e.importing;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.map.IMap;
import com.hazelcast.map.listener.EntryExpiredListener;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.server.cli.InProcess;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The source is two real Hazelcast members, with another number of partitions than the target. */
@Tag("all")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class ImportFromHazelcastIT extends ImportContract {
    @Override
    List<MemberProcess> startSource() {
        List<MemberSpec> specs = List.of(MemberSpec.hazelcast(), MemberSpec.hazelcast());
        List<MemberProcess> members = specs.stream()
                .map(spec -> spec.clusterName("old-" + specs.get(0).port())
                        .seeds(specs.stream().map(MemberSpec::address).toList())
                        .settings("""
                                properties: {hazelcast.partition.count: 31, hazelcast.max.no.heartbeat.seconds: 10}
                                map: {"loss.*": {backup-count: 0}}
                                """)
                        .launch())
                .toList();
        members.forEach(MemberProcess::awaitReady);
        eventually()
                .until(() -> members.get(0)
                        .http("/hazelcast/health/cluster-size")
                        .body()
                        .equals("2"));
        return members;
    }

    @Test
    void sessionsInUseOnEitherSideStayAndTheTargetsOwnWritesToo() throws Exception {
        IMap<String, String> original = from.map("switch.sessions");
        IMap<String, String> copy = to.map("switch.sessions");
        List<String> expired = new CopyOnWriteArrayList<>();
        copy.addEntryListener((EntryExpiredListener<String, String>) event -> expired.add(event.getKey()), false);
        List.of("changed", "deleted", "both").forEach(key -> original.set(key, "old"));
        try (ImportProcess job = new ImportProcess(arguments("switch", "--follow"))) {
            job.awaitCaughtUp();
            original.set("abandoned", "v", 0, SECONDS, 6, SECONDS);
            original.set("logs out", "v", 0, SECONDS, 1, HOURS);
            original.set("stays", "v", 0, SECONDS, 6, SECONDS);
            original.set("moves", "v", 0, SECONDS, 6, SECONDS);
            eventually().until(() -> copy.size() == 7);
            copy.set("changed", "new");
            copy.delete("deleted");
            copy.set("added", "new");
            copy.set("both", "the target's");
            original.set("both", "the source's");
            copy.get("logs out");
            original.delete("logs out");

            for (long end = System.nanoTime() + SECONDS.toNanos(8); System.nanoTime() < end; Thread.sleep(200)) {
                assertThat(original.get("stays")).isEqualTo("v");
                assertThat(copy.get("moves")).isEqualTo("v");
            }
            assertThat(original.getEntryView("moves")).isNull();
            assertThat(expired).doesNotContain("stays");
            eventually().until(() -> copy.get("moves") != null && copy.getEntryView("abandoned") == null);
            assertThat(copy.keySet()).containsExactlyInAnyOrder("stays", "moves", "changed", "added", "both");

            assertThat(job.stop()).startsWith("1 ").contains("""
                    Changed on both sides, and left as the target has it: 1 entry
                      map 'switch.sessions', key 'both'
                    """, """
                    Changed in the target since the copy: 1 entry
                      map 'switch.sessions', key 'changed'
                    Removed or evicted from the target since the copy: 1 entry
                      map 'switch.sessions', key 'deleted'
                    """, "key 'added'");
        }
        assertThat(copy.get("changed")).isEqualTo("new");
        assertThat(copy.get("both")).isEqualTo("the target's");
    }

    @Test
    void namesTheStructuresThatItDoesNotCopy() {
        from.map("others.map").set(1, 1);
        from.instance().getQueue("jobs").add(1);
        from.instance().getMultiMap("tags").put(1, 1);
        from.instance().getReplicatedMap("rates").put(1, 1);

        assertThat(once("others"))
                .startsWith("0 ")
                .contains("queue 'jobs'", "multiMap 'tags'", "replicatedMap 'rates'");
    }

    @Test
    void changesNothingInHazelcastWhenTheSidesAreSwapped() {
        to.map("swapped").set(1, "new");
        from.map("swapped").set(2, "old");
        String command =
                "import --replace --map swapped --from %s --from-cluster-name %s --address %s --cluster-name %s"
                        .formatted(
                                target.address(),
                                target.clusterName(),
                                sources.get(0).address(),
                                sources.get(0).clusterName());

        assertThat(InProcess.filbert(List.of(command.split(" ", -1))))
                .startsWith("2 ")
                .endsWith("are --from and --address the right way round?");
        assertThat(contents(from, "swapped")).containsOnlyKeys(2);
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void keepsTheCopiesOfEntriesThatTheSourceLoses() throws Exception {
        IntStream.range(0, 100).forEach(i -> from.map("loss.map").set(i, i));
        try (ImportProcess job = new ImportProcess(arguments("loss", "--follow"))) {
            job.awaitCaughtUp();
            sources.get(1).kill();

            assertThat(job.awaitExit()).startsWith("2 ").contains("The source has lost partitions");
        }
        assertThat(from.map("loss.map").size()).isLessThan(100);
        assertThat(to.map("loss.map").size()).isEqualTo(100);
    }
}
