package io.filbert.server.cli;

import io.filbert.server.cli.shared.ConnectionOptions;
import io.filbert.server.cli.shared.MemberHttp;
import io.filbert.server.cli.shared.Subcommand;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A command that asks a member over HTTP, and prints what came of it. */
abstract class HttpCommand extends Subcommand implements Callable<Integer> {
    @Mixin
    ConnectionOptions connection = new ConnectionOptions();

    abstract String run(MemberHttp http) throws InterruptedException;

    @Override
    public final Integer call() throws InterruptedException {
        out().println(run(new MemberHttp(connection)));
        return Main.EXIT_OK;
    }
}
