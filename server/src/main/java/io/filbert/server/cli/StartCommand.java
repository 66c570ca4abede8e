package io.filbert.server.cli;

import io.filbert.server.Member;
import io.filbert.server.StartupException;
import io.filbert.server.cli.shared.Subcommand;
import io.filbert.server.config.file.ConfigReader;
import io.filbert.server.peer.Group;
import io.filbert.server.peer.SeedWait;
import java.nio.file.Path;
import java.security.Security;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "start", description = "Run a member in the foreground, until SIGTERM or Ctrl-C.")
final class StartCommand extends Subcommand implements Callable<Integer> {
    /** How long a signal waits for a member that is still starting to give up, and to seal its image again. */
    private static final int MAX_START_SECONDS = 120;

    @Option(names = "--config", paramLabel = "FILE", description = Main.DEFAULT_FILE_HELP)
    @Nullable
    Path file;

    @Option(
            names = "--accept-damage",
            description =
                    "Serve what is left of a damaged log if no other member has its partitions. Changes may be missing, and removed entries may be back.")
    boolean acceptsDamage;

    /** Empty if the member could not start. */
    private final CompletableFuture<Optional<Member>> started = new CompletableFuture<>();

    private final SeedWait seedWait = new SeedWait();

    @Override
    public Integer call() {
        // The JVM would remember addresses for 30 s and their absence for 10 s, while members come and go.
        Security.setProperty("networkaddress.cache.ttl", "1");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        Group.loadOnlyOwnProtocols();
        FatalExit.install();
        // The hook comes first, because clients can see the member before start returns.
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop, "filbert-shutdown"));
        Member member;
        try {
            Path found = Main.findConfig(file);
            member = Member.start(Main.readConfig(file, err()), seedWait, acceptsDamage);
            if (found != null) {
                member.reloadUsersFrom(() -> ConfigReader.readAgain(found, Main.systemProperties(), System.getenv())
                        .security());
            }
            started.complete(Optional.of(member));
            out().println(member.summary());
        } catch (StartupException e) {
            if (!seedWait.isAbandoned()) {
                throw e;
            }
            // The process ends as soon as the signal's hook hears of the failure.
            err().println(e.getMessage());
            return Main.EXIT_MISTAKE;
        } finally {
            started.complete(Optional.empty());
        }
        // A signal's hook usually ends the process meanwhile.
        Optional<String> refusal = member.awaitEnd();
        refusal.ifPresent(err()::println);
        int status = refusal.isPresent() ? Main.EXIT_MISTAKE : Main.EXIT_OK;
        closeAndHalt(member, status);
        return status;
    }

    private void stop() {
        seedWait.abandon();
        started.completeOnTimeout(Optional.empty(), MAX_START_SECONDS, TimeUnit.SECONDS)
                .join()
                .ifPresent(member -> closeAndHalt(member, Main.EXIT_OK));
    }

    /** Only halting can replace the status that the JVM gives to a signal, such as 143. */
    private static void closeAndHalt(Member member, int statusIfClean) {
        Logger log = LoggerFactory.getLogger(Member.class);
        int status = Main.EXIT_FAILED;
        try {
            log.info("Stopping");
            member.close();
            log.info("Stopped");
            status = statusIfClean;
        } catch (RuntimeException e) {
            log.error("Could not stop cleanly", e);
        } finally {
            Runtime.getRuntime().halt(status);
        }
    }
}
