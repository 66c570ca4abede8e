package io.filbert.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.memory.MemoryException;
import io.filbert.persistence.log.PersistenceException;
import io.filbert.server.StartupException;
import io.filbert.server.ThisRelease;
import io.filbert.server.cli.oncall.ClientsCommand;
import io.filbert.server.cli.oncall.MayStopCommand;
import io.filbert.server.cli.oncall.ReloadCommand;
import io.filbert.server.cli.oncall.SlowCommand;
import io.filbert.server.cli.oncall.TopCommand;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.file.ConfigReader;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The {@code filbert} command. Results go to standard output; mistakes, warnings and the log to standard error. */
@Command(
        name = "filbert",
        description = "An off-heap data grid for DRAM, PMem and CXL memory that serves Hazelcast clients.",
        footer = {"", "JAVA_HOME chooses the JVM, and JAVA_OPTS adds flags to it."},
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            StartCommand.class,
            CheckConfigCommand.class,
            TopologyCommand.class,
            StatusCommand.class,
            TopCommand.class,
            ClientsCommand.class,
            SlowCommand.class,
            MayStopCommand.class,
            ReloadCommand.class,
            CapacityCommand.class,
            RecoverCommand.class,
            UpgradeCommand.class,
            LeaveCommand.class,
            DiscardImageCommand.class,
            MapCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            ImportCommand.class,
            CommandLine.HelpCommand.class
        })
public final class Main {
    static final int EXIT_OK = 0;

    /** Something unforeseen went wrong. */
    static final int EXIT_FAILED = 1;

    /** The arguments or the configuration are wrong, or ask for something that this machine cannot give. */
    static final int EXIT_MISTAKE = 2;

    static final String DEFAULT_FILE_HELP =
            "Default: filbert.yaml or hazelcast.yaml in the working directory, if there is one.";

    /** What the JVM puts in the place of bytes that it cannot decode. */
    private static final char UNDECODABLE = 0xfffd;

    private Main() {}

    public static void main(String[] args) {
        for (int i = 0; i < args.length; i++) {
            if (args[i].indexOf(UNDECODABLE) >= 0) {
                System.err.println("Argument " + (i + 1) + " is not text in the locale's encoding, "
                        + System.getProperty("native.encoding") + "; set LC_ALL to the encoding that it is in");
                System.exit(EXIT_MISTAKE);
            }
        }
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        // Looking up converters for SQL and time types costs start-up time, and no option needs one.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        System.setProperty("picocli.disable.closures", "true");
        return new CommandLine(new Main())
                // Files and keys are UTF-8, whatever the locale.
                .setOut(new PrintWriter(System.out, true, UTF_8))
                .setErr(new PrintWriter(System.err, true, UTF_8))
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler(Main::report);
    }

    /** Reads the given file, or else the one that a member would find, and prints its warnings. */
    static MemberConfig readConfig(@Nullable Path given, PrintWriter err) {
        Path file = findConfig(given);
        if (given == null && file != null) {
            err.println("Reading " + file);
        }
        ConfigReader.Result result = ConfigReader.read(file, systemProperties(), System.getenv());
        result.warnings().forEach(warning -> err.println("warning: " + warning));
        return result.config();
    }

    static @Nullable Path findConfig(@Nullable Path given) {
        return given != null ? given : ConfigReader.find(Path.of(""), systemProperties());
    }

    static Map<String, String> systemProperties() {
        Properties system = System.getProperties();
        Map<String, String> properties = new TreeMap<>();
        system.stringPropertyNames().forEach(name -> properties.put(name, system.getProperty(name)));
        return properties;
    }

    private static int report(Exception e, CommandLine command, ParseResult arguments) throws Exception {
        if (e instanceof ConfigException
                || e instanceof MemoryException
                || e instanceof StartupException
                || e instanceof PersistenceException) {
            command.getErr().println(e.getMessage());
            return EXIT_MISTAKE;
        }
        throw e;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Filbert " + ThisRelease.get().version()};
        }
    }
}
