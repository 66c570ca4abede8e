package io.filbert.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Does what a newcomer does: installs the client, and builds and runs the example outside the checkout. */
@EndToEnd
@Tag("all")
final class ExampleIT {
    private static final Duration LIMIT = Duration.ofMinutes(2);

    @Test
    @Tag("long")
    void runsWithOneDependency(@TempDir Path copy, @TempDir Path outside) {
        // In a copy, since this JVM is using the jars of the checkout.
        Commands.run(
                "sh",
                "-c",
                "cd \"$0\" && cp -r --parents pom.xml */pom.xml */src/main \"$1\"",
                Checkout.root().toString(),
                copy.toString());
        maven(copy, "install", "-Dmaven.test.skip", "-pl", "client", "-am");
        Commands.run("cp", "-r", Checkout.root().resolve("examples/java") + "/.", outside.toString());

        try (MemberProcess member = MemberSpec.filbert().clusterName("dev").start()) {
            assertThat(maven(outside, "compile", "exec:java", "-Dexec.args=" + member.address()))
                    .containsSubsequence(
                            "City[name=Paris, inhabitants=2100000]",
                            "Atlantis has expired",
                            "France=City[name=Paris, inhabitants=2100001]")
                    .doesNotContain("WARN");
        }
    }

    private static String maven(Path directory, String... arguments) {
        List<String> command = new ArrayList<>(List.of("env", "-C", directory.toString(), "mvn", "-B", "-q"));
        command.addAll(List.of(arguments));
        return Commands.run(LIMIT, Map.of(), command);
    }
}
