package io.filbert.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * Boots the emulated two-socket machine once per mode, and reports each scenario that {@link Guest} ran in it as a
 * test. {@code -Dlab.only=REGEX} chooses the scenarios in whose names it is found.
 */
@Tag("lab")
class LabIT {
    private static final Duration LIMIT = Duration.ofMinutes(15);

    /** For the guest program and its members, whose time goes mostly to loading classes and compiling. */
    private static final String QUICK_START =
            "-XX:TieredStopAtLevel=1 -XX:-UsePerfData -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

    /** A guest keeps one host core busy, so the two run side by side. */
    @TestFactory
    Stream<DynamicTest> scenarios() {
        var fsdax = CompletableFuture.supplyAsync(() -> boot("fsdax"), task -> new Thread(task).start());
        var kmem = CompletableFuture.supplyAsync(() -> boot("kmem"), task -> new Thread(task).start());
        return fsdax.thenCombine(kmem, Stream::concat).join();
    }

    /** The command that runs a class of the tests inside the lab, but for its name. */
    static List<String> java() {
        return List.of(
                "env",
                "JAVA_TOOL_OPTIONS=" + QUICK_START,
                Commands.java(),
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "-Dfilbert.root=" + Checkout.root(),
                "-Dfilbert.classpath=" + Checkout.memberClassPath(),
                "-cp",
                System.getProperty("java.class.path"));
    }

    private static Stream<DynamicTest> boot(String mode) {
        String only = System.getProperty("lab.only", "");
        List<Scenario> scenarios = Guest.scenarios(mode, only);
        if (scenarios.isEmpty()) {
            return Stream.empty();
        }
        Path lab = Checkout.root().resolve("lab");
        Path results = Checkout.newWorkDirectory("lab-" + mode);
        String probe = results.resolve("probe").toString();
        Commands.run("cc", "-O2", "-Wall", "-Werror", "-D_GNU_SOURCE", "-o", probe, lab + "/probe.c", "-ldl");

        // Only the lab's current directory is writable, and members keep their logs beside the results.
        var command = new ArrayList<>(List.of("env", "-C", results.getParent().toString()));
        command.addAll(List.of(lab + "/pmem-lab", mode, "--pmem-size", "256M", "--timeout", "" + LIMIT.toSeconds()));
        command.add("--");
        command.addAll(java());
        command.addAll(List.of("-Dlab.probe=" + probe, Guest.class.getName(), mode, only, results.toString()));
        System.out.print(Commands.run(LIMIT.multipliedBy(2), Map.of(), command));
        return scenarios.stream().map(scenario -> dynamicTest(scenario.name(), () -> check(scenario, results)));
    }

    private static void check(Scenario scenario, Path results) throws IOException {
        String result = Files.readString(results.resolve(scenario.name()));
        assertThat(result).withFailMessage("%s: %s", scenario.name(), result).isEqualTo(Guest.PASSED);
    }
}
