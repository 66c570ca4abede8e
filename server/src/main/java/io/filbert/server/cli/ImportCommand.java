package io.filbert.server.cli;

import io.filbert.protocol.HostPort;
import io.filbert.server.cli.shared.ConnectionOptions;
import io.filbert.server.cli.shared.Subcommand;
import io.filbert.server.cli.shared.Terminal;
import io.filbert.server.config.ConfigException;
import io.filbert.server.importer.Endpoint;
import io.filbert.server.importer.Import;
import io.filbert.server.importer.ImportException;
import io.filbert.server.importer.Output;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

@Command(
        name = "import",
        modelTransformer = ImportCommand.RequiredAddress.class,
        description = {
            "Copy the maps of a running Hazelcast or Filbert cluster to the one at --address, and compare the two.",
            "Exits with 0 if they are the same, 1 if the target lacks changes of the source, 2 on an error, and 3 if all"
                    + " differences arose at the target."
        })
@SuppressWarnings("NullAway.Init") // Set by picocli.
final class ImportCommand extends Subcommand implements Callable<Integer> {
    private static final int EXIT_TARGET_BEHIND = 1;
    private static final int EXIT_TARGET_AHEAD = 3;

    @Mixin
    SourceOptions source;

    @Mixin
    ConnectionOptions target;

    @Option(names = "--cluster-name", paramLabel = "NAME", description = "The target's. Default: dev.")
    String clusterName = "dev";

    @Option(names = "--follow", description = "Keep copying changes until Ctrl-C or SIGTERM.")
    boolean follow;

    @Option(names = "--replace", description = "Overwrite or remove the entries that the target's maps already have.")
    boolean replace;

    @Option(
            names = "--map",
            paramLabel = "PATTERN",
            description = "Copy only these maps; * stands for any text. May be repeated.")
    List<String> maps = new ArrayList<>();

    @Option(
            names = "--temp-dir",
            paramLabel = "DIRECTORY",
            description = "Where to keep up to 256 bytes for each entry. Default: the JVM's temporary directory.")
    Path temporaryDirectory = Path.of(System.getProperty("java.io.tmpdir"));

    /** The usual default, this machine's first ports, may well be where the source is. */
    static final class RequiredAddress implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec command) {
            OptionSpec address = command.findOption("--address");
            return command.remove(address)
                    .addOption(address.toBuilder()
                            .required(true)
                            .description("Members of the target.")
                            .build());
        }
    }

    @Override
    public Integer call() throws InterruptedException {
        // The client logs a lost connection through the JDK, which would take two lines for it.
        System.setProperty("java.util.logging.SimpleFormatter.format", "%5$s%6$s%n");
        Endpoint from = endpoint("--from", source.connection(), source.clusterName, source::password);
        Endpoint to = endpoint("--address", target, clusterName, target::password);
        var options = new Import.Options(maps, follow, replace, temporaryDirectory);
        var output =
                new Output(line -> out().println(Terminal.escape(line)), line -> err().println(Terminal.escape(line)));
        try (Import job = new Import(from, to, options, output)) {
            return runUntilSignal(job);
        } catch (ImportException e) {
            return complain(e);
        }
    }

    /** Only halting can replace the status that the JVM gives to a signal, such as 143. */
    private int runUntilSignal(Import job) throws InterruptedException {
        CompletableFuture<Integer> status = new CompletableFuture<>();
        Thread onSignal = new Thread(
                () -> {
                    job.stop();
                    Runtime.getRuntime().halt(status.join());
                },
                "filbert-shutdown");
        Runtime.getRuntime().addShutdownHook(onSignal);
        try {
            status.complete(
                    switch (job.run()) {
                        case SAME -> Main.EXIT_OK;
                        case TARGET_BEHIND -> EXIT_TARGET_BEHIND;
                        case TARGET_AHEAD -> EXIT_TARGET_AHEAD;
                    });
        } catch (ImportException e) {
            status.complete(complain(e));
        } catch (RuntimeException | Error unforeseen) {
            // Left to picocli, it would give the status of a difference, or be cut off by the halt.
            unforeseen.printStackTrace(err());
        } finally {
            status.complete(Main.EXIT_MISTAKE);
            try {
                Runtime.getRuntime().removeShutdownHook(onSignal);
            } catch (IllegalStateException signalled) {
                // The hook ends the process.
            }
        }
        return status.join();
    }

    private int complain(ImportException e) {
        err().println(Terminal.escape(String.valueOf(e.getMessage())));
        return Main.EXIT_MISTAKE;
    }

    private static Endpoint endpoint(
            String option, ConnectionOptions connection, String clusterName, Supplier<String> password) {
        List<HostPort> addresses = new ArrayList<>();
        try {
            connection.addresses.forEach(
                    text -> addresses.addAll(HostPort.parse(text.strip()).toTry()));
        } catch (IllegalArgumentException e) {
            throw new ConfigException(option + ": " + Terminal.escape(String.valueOf(e.getMessage())));
        }
        if (addresses.isEmpty()) {
            throw new ConfigException(option + " needs an address");
        }
        return new Endpoint(
                addresses,
                clusterName,
                connection.user,
                connection.user == null ? "" : password.get(),
                connection.tlsContext(),
                !connection.anyHostname);
    }
}
