package io.filbert.server.cli;

import io.filbert.memory.UnifiedHeap;
import io.filbert.memory.WorkerPlacement.Worker;
import io.filbert.server.MemberMemory;
import io.filbert.server.MemoryPlan;
import io.filbert.server.cli.shared.Subcommand;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.keys.ConfigWriter;
import io.filbert.server.security.Tls;
import io.filbert.server.usercode.UserClasses;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "check-config",
        description = "Check a file against this machine, and print the effective settings. Exits with 0 or 2.")
final class CheckConfigCommand extends Subcommand implements Runnable {

    @Parameters(arity = "0..1", paramLabel = "FILE", description = Main.DEFAULT_FILE_HELP)
    @Nullable
    Path file;

    @Override
    public void run() {
        MemberConfig config = Main.readConfig(file, err());
        InetAddress address = config.network().bindAddress();
        config.cautions(address).forEach(caution -> err().println("warning: " + caution));
        if (config.network().tls() != null) {
            new Tls(config.network().tls()).close();
        }
        MemberMemory.check(config);
        UserClasses.check(config);
        UnifiedHeap.check(config.memory().heap(), warning -> err().println("warning: " + warning));

        out().print(ConfigWriter.toYaml(config));
        out().println("# Listens on " + address.getHostAddress());
        out().println("# Takes " + MemoryPlan.describeLimits(config));
        List<Worker> workers = config.workers().placement();
        workers.stream()
                .distinct()
                .filter(worker -> !worker.cpus().isEmpty())
                .forEach(worker -> out().println(
                                "# Workers on CPUs " + worker.cpus() + ": " + Collections.frequency(workers, worker)));
        out().flush();
    }
}
