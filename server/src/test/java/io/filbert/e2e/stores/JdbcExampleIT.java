package io.filbert.e2e.stores;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.harness.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds and runs examples/map-store as docs/map-stores.md says, on ports of its own. */
@EndToEnd
@Tag("all")
final class JdbcExampleIT {

    private static final Duration LIMIT = Duration.ofMinutes(4);

    @Test
    void readsThroughAndWritesBehind(@TempDir Path copy) throws IOException {
        Commands.run("cp", "-r", Checkout.root().resolve("examples/map-store") + "/.", copy.toString());
        Commands.run(LIMIT, Map.of(), List.of("env", "-C", copy.toString(), "mvn", "-B", "-q", "package"));
        String port = String.valueOf(Ports.reserve());
        String settings = Files.readString(copy.resolve("filbert.yaml"))
                .replace("filbert:\n", "")
                .replace("target/", copy + "/target/")
                .replace("9092", port)
                .replace("write-delay-seconds: 5", "write-delay-seconds: 500")
                .indent(-2);

        try (MemberProcess member =
                MemberSpec.filbert().clusterName("dev").settings(settings).start()) {
            String jars = copy + "/target/user-code/*";
            assertThat(Commands.run(
                            LIMIT,
                            Map.of(),
                            List.of(Commands.java(), "-cp", jars, "example.Prices", member.address(), port)))
                    .containsSubsequence(
                            "Read through: 350",
                            "In the map: 400, in the database: 350",
                            "After the flush, in the database: 400");
        }
    }
}
