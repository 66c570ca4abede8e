package io.filbert.bench.rig;

import com.hazelcast.instance.BuildInfoProvider;
import io.filbert.memory.Topology;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The head of a report: what a reader needs to repeat the run. */
public final class Machine {
    /** Variables that change how a server runs. */
    private static final List<String> VARIABLES =
            List.of("JAVA_OPTS", "HAZELCAST_OPTS", "JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS", "FILBERT_CLASSPATH");

    private Machine() {}

    public static void describe(Rig rig, List<String> arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        for (String variable : VARIABLES) {
            String value = System.getenv(variable);
            if (value != null) {
                command.add(variable + "='" + value + "'");
            }
        }
        command.add("bin/bench");
        arguments.forEach(word -> command.add(word.contains(" ") ? "'" + word + "'" : word));
        rig.report()
                .paragraph(
                        """
                - Command: `%s`
                - Hardware: %s; CPUs: %d; NUMA nodes: %d; memory: %d GiB
                - System: Linux %s; transparent huge pages: %s; load average at the start: %s
                - JDK: %s %s
                - Servers: %s""",
                        String.join(" ", command),
                        fact("/proc/cpuinfo", "^model name\\s*: (.*)"),
                        Runtime.getRuntime().availableProcessors(),
                        Topology.detect().nodes().size(),
                        Math.round(Text.number(Files.readString(Path.of("/proc/meminfo")), "MemTotal:\\s+(\\d+)")
                                / 1048576.0),
                        System.getProperty("os.version"),
                        fact("/sys/kernel/mm/transparent_hugepage/enabled", "\\[(\\w+)]"),
                        fact("/proc/loadavg", "^(\\S+)"),
                        System.getProperty("java.vm.name"),
                        Runtime.version(),
                        String.join(", ", versions(rig)));
        rig.report()
                .paragraph(
                        "%s",
                        rig.options().quick
                                ? "This is a quick run: its figures mean nothing."
                                : "Figures are medians of the rounds, with their range in brackets. Ratios are taken within each round.");
    }

    private static List<String> versions(Rig rig) throws IOException, InterruptedException {
        List<String> versions = new ArrayList<>();
        for (Product product : Product.values()) {
            Optional<Path> program = rig.program(product);
            if (product == Product.HAZELCAST) {
                versions.add(product + " " + BuildInfoProvider.getBuildInfo().getVersion());
            } else if (program.isPresent()) {
                versions.add(product + " " + Text.find(rig.output(program.get(), "--version"), "(\\d+\\.\\d+\\.\\d+)"));
            }
        }
        return versions;
    }

    private static String fact(String file, String regex) {
        try {
            return Text.find(Files.readString(Path.of(file)), regex);
        } catch (IOException e) {
            return "unknown";
        }
    }
}
