package io.filbert.e2e.importing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The command in a JVM of its own, which has a small heap, and neither Hazelcast nor the tests' classes. */
final class ImportProcess implements AutoCloseable {
    private final Path output = Checkout.newWorkDirectory("import").resolve("import.log");
    private final Process process;

    ImportProcess(List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(Commands.java(), "-Xmx64m", "-XX:TieredStopAtLevel=1"));
        command.addAll(List.of("-cp", Checkout.memberClassPath(), "io.filbert.server.cli.Main"));
        command.addAll(arguments);
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
    }

    void awaitCaughtUp() {
        await().atMost(Duration.ofSeconds(90)).until(() -> !process.isAlive() || output().contains("Caught up"));
        assertThat(output()).contains("Caught up");
    }

    String stop() throws InterruptedException {
        Commands.run("sh", "-c", "kill -s TERM " + process.pid());
        return awaitExit();
    }

    /** Returns the exit status and all output. */
    String awaitExit() throws InterruptedException {
        assertThat(process.waitFor(90, TimeUnit.SECONDS)).as(output()).isTrue();
        return process.exitValue() + " " + output();
    }

    private String output() {
        try {
            return Files.readString(output);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
