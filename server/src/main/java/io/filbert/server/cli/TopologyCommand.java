package io.filbert.server.cli;

import io.filbert.memory.Topology;
import io.filbert.server.cli.shared.Subcommand;
import picocli.CommandLine.Command;

@Command(
        name = "topology",
        description = "Print this machine's sockets, CPU-less nodes and DAX mounts, with YAML to use them.")
final class TopologyCommand extends Subcommand implements Runnable {

    @Override
    public void run() {
        out().print(TopologyReport.of(Topology.detect()));
        out().flush();
    }
}
