package io.filbert.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.SharedMembers;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

@EndToEnd
class MapCommandIT {
    private final MemberProcess member = SharedMembers.filbert();

    @Test
    void readsAndChangesWhatAnotherClientSees() {
        try (Client client = Client.smart(member)) {
            assertThat(run("put", "cli", "France", "Paris", "--ttl", "3600")).isEqualTo("0 ");
            assertThat(run("put", "cli", "7", "8", "--key-type", "int", "--value-type", "long"))
                    .isEqualTo("0 ");
            client.map("cli").set("line\nbreak\033", new int[] {1, 2});

            assertThat(client.map("cli").getEntryView("France").getTtl()).isEqualTo(3_600_000);
            assertThat(client.map("cli").get(7)).isEqualTo(8L);
            assertThat(run("get", "cli", "France")).isEqualTo("0 Paris");
            assertThat(run("get", "cli", "line\nbreak\033")).isEqualTo("0 [1, 2]");
            assertThat(run("keys", "cli")).isEqualTo("0 7\nFrance\nline\\x0abreak\\x1b");
            assertThat(run("remove", "cli", "France")).isEqualTo("0 ");
            assertThat(run("size", "cli")).isEqualTo("0 2");
            assertThat(run("get", "cli", "7")).isEqualTo("1 'cli' has no entry for '7'");
            assertThat(run("remove", "cli", "7")).startsWith("1 ");
            assertThat(run("get", "cli", "x", "--key-type", "int")).isEqualTo("2 'x' is no int");
            client.map("cli").destroy();
        }
    }

    /** Returns the exit status and all output. */
    private String run(String... words) {
        List<String> arguments = new ArrayList<>(List.of("map"));
        arguments.addAll(List.of(words));
        arguments.addAll(List.of("--address", member.address(), "--cluster-name", member.clusterName()));
        return InProcess.filbert(arguments);
    }
}
