package io.filbert.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.server.config.file.Configs;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MainTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path directory;

    @Test
    void checkConfigPrintsTheEffectiveSettingsAndWarnsApart() throws IOException {
        Path file = write("hazelcast:\n  instance-name: a\n  native-memory: {size: 1G}\n  workers: {affinity: numa}");

        assertThat(run("check-config", file.toString())).isZero();

        assertThat(out.toString()).contains("capacity: 1 GiB", "# Listens on 127.0.0.1", "# Workers on CPUs ");
        assertThat(Configs.parse(out.toString()).memory().heap().capacityBytes())
                .isEqualTo(1L << 30);
        assertThat(err.toString().lines()).containsExactly("warning: " + file + ":2: instance-name: has no effect");
    }

    @Test
    void everyMissingDirectoryIsRefusedWithItsLine() throws IOException {
        Path file = write("""
                filbert:
                  native-memory:
                    persistent-memory:
                      directories:
                        - directory: HERE/a
                        - directory: HERE/b
                  cluster: a
                """.replace("HERE", directory.toString()));

        assertThat(run("check-config", file.toString())).isEqualTo(2);

        assertThat(out.toString()).isEmpty();
        assertThat(err.toString().lines())
                .satisfiesExactly(
                        line -> assertThat(line).startsWith(file + ":5: ").contains(directory + "/a"),
                        line -> assertThat(line).startsWith(file + ":6: ").contains(directory + "/b"),
                        line -> assertThat(line).startsWith(file + ":7: cluster: unknown key"));
    }

    @Test
    void aMissingFileOrADirectoryIsOneLine() {
        assertThat(run("check-config", directory + "/none.yaml")).isEqualTo(2);
        assertThat(run("check-config", directory.toString())).isEqualTo(2);

        assertThat(err.toString().lines())
                .containsExactly(
                        directory + "/none.yaml: no such file", directory + ": cannot be read: Is a directory");
    }

    @Test
    void wrongArgumentsExitWithTwo() {
        assertThat(run()).isEqualTo(2);
        assertThat(run("topolgy")).isEqualTo(2);

        assertThat(err.toString()).contains("Usage: filbert", "Did you mean: filbert topology");
    }

    @Test
    void whatTopologyPrintsIsAValidFile() {
        assertThat(run("topology")).isZero();

        assertThat(out.toString()).contains("# Sockets (NUMA nodes with CPUs):\n#   node ");
        assertThat(Configs.parse(out.toString()).workers().count()).isPositive();
    }

    private Path write(String yaml) throws IOException {
        return Files.writeString(directory.resolve("filbert.yaml"), yaml);
    }

    private int run(String... args) {
        return Main.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(args);
    }
}
