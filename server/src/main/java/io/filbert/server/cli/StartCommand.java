package io.filbert.server.cli;

import io.filbert.server.Member;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "start", description = "Run a member in the foreground.")
final class StartCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init")
    CommandSpec spec;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "Default: filbert.yaml or hazelcast.yaml, if present.")
    @Nullable
    Path file;

    @Override
    public Integer call() throws InterruptedException {
        Member member = Member.start(Main.readConfig(file, spec.commandLine().getErr()));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            member.close();
            Runtime.getRuntime().halt(Main.EXIT_OK);
        }));
        spec.commandLine().getOut().println(member.summary());
        new CountDownLatch(1).await();
        return Main.EXIT_OK;
    }
}
