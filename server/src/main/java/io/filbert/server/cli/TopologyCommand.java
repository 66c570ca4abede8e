package io.filbert.server.cli;

import io.filbert.memory.Topology;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "topology",
        description = "Print this machine's sockets, CPU-less nodes and DAX mounts, with YAML to use them.")
final class TopologyCommand implements Runnable {
    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec spec;

    @Override
    public void run() {
        PrintWriter out = spec.commandLine().getOut();
        out.print(TopologyReport.of(Topology.detect()));
        out.flush();
    }
}
