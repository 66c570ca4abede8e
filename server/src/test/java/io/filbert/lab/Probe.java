package io.filbert.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.MemberProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Runs lab/probe.c, which asks the guest's kernel where records lie and which CPU reads them. */
final class Probe {
    /** The lab has CPUs 0 and 1 on socket 0, with nodes 0 and 2; and CPUs 2 and 3 on socket 1, with nodes 1 and 3. */
    private static final int SOCKETS = 2;

    private static final int CPUS_PER_SOCKET = 2;

    /** The newest record in a MiB of PMem, and how many lie there in all, stale ones included. */
    record Sample(String address, int node, int key, int records) {}

    private Probe() {}

    static List<Sample> sample(MemberProcess member, Records records) {
        return run("records", Long.toString(member.pid()))
                .lines()
                .map(line -> line.split(" ", -1))
                .map(words -> new Sample(
                        words[0], Integer.parseInt(words[1]), Integer.parseInt(words[2]), Integer.parseInt(words[3])))
                .filter(sample -> records.holds(sample.key()))
                .toList();
    }

    static long bytesOnNode(List<Sample> samples, int node) {
        return samples.stream()
                        .filter(sample -> sample.node() == node)
                        .mapToLong(Sample::records)
                        .sum()
                * Records.VALUE_BYTES;
    }

    /** Gets each sampled record under a watchpoint, and gives the share that only its own socket's CPUs touched. */
    static double localShare(List<Sample> samples, Records records) throws IOException {
        Process probe = new ProcessBuilder(program(), "watch")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        int seen = 0;
        int local = 0;
        try (var commands = new PrintWriter(probe.outputWriter(), true);
                BufferedReader answers = probe.inputReader()) {
            for (Sample sample : samples) {
                commands.println(sample.address());
                assertThat(answers.readLine()).isEqualTo("armed");
                records.check(sample.key());
                commands.println();
                int sockets = socketMask(answers.readLine().split(" ", -1));
                // Nobody reads the copy that a moved record left behind.
                seen += sockets == 0 ? 0 : 1;
                local += sockets == 1 << (sample.node() % SOCKETS) ? 1 : 0;
            }
        }
        Guest.note(local + " of " + seen + " watched reads were local");
        assertThat(seen).as("blocks whose record was read").isGreaterThanOrEqualTo(100);
        return (double) local / seen;
    }

    static long bareMemkindBytes(Path directory) {
        return Long.parseLong(run("fill", directory.toString()).strip());
    }

    private static int socketMask(String[] accessesByCpu) {
        int mask = 0;
        for (int cpu = 0; cpu < accessesByCpu.length; cpu++) {
            mask |= accessesByCpu[cpu].equals("0") ? 0 : 1 << (cpu / CPUS_PER_SOCKET);
        }
        return mask;
    }

    private static String run(String verb, String argument) {
        return Commands.run(Duration.ofMinutes(3), Map.of(), List.of(program(), verb, argument));
    }

    private static String program() {
        return System.getProperty("lab.probe");
    }
}
