package io.filbert.lab;

import static org.awaitility.Awaitility.await;

import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/** The program inside the lab: runs a mode's scenarios and writes the result of each to a file of its name. */
final class Guest {
    static final String PASSED = "passed";

    private static final long START_NANOS = System.nanoTime();

    private Guest() {}

    static List<Scenario> scenarios(String mode, String only) {
        List<Scenario> all = mode.equals("fsdax") ? FsDaxScenarios.all() : KmemScenarios.all();
        return all.stream()
                .filter(scenario ->
                        Pattern.compile(only).matcher(scenario.name()).find())
                .toList();
    }

    /** Takes the mode, the pattern that chooses scenarios, and the directory for results. */
    public static void main(String[] arguments) throws IOException {
        for (Scenario scenario : scenarios(arguments[0], arguments[1])) {
            note(scenario.name());
            Files.writeString(Path.of(arguments[2], scenario.name()), run(scenario));
        }
        note("done");
        System.exit(0);
    }

    /** Waits longer than the harness would, and polls less: that would slow the member down here. */
    static MemberProcess startMember(String settings) {
        MemberProcess member = MemberSpec.filbert().settings(settings).launch();
        await().atMost(Duration.ofMinutes(4))
                .pollInterval(Duration.ofMillis(500))
                .failFast("the member exited", () -> !member.isAlive())
                .until(() -> member.log().contains(member.address()));
        note("the member is up");
        return member;
    }

    /** Puts a line into the test's output, with the guest program's running time. */
    static void note(String line) {
        System.out.println("[" + (System.nanoTime() - START_NANOS) / 1_000_000_000 + " s] " + line);
    }

    private static String run(Scenario scenario) {
        int earlierMembers = MemberProcess.launched().size();
        try {
            scenario.body().execute();
            return PASSED;
        } catch (Throwable failure) {
            var report = new StringWriter();
            failure.printStackTrace(new PrintWriter(report));
            MemberProcess.launched().stream().skip(earlierMembers).forEach(member -> report.write(member.logTail()));
            return report.toString();
        } finally {
            MemberProcess.launched().forEach(MemberProcess::close);
        }
    }
}
