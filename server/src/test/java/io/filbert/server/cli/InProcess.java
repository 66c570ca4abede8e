package io.filbert.server.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;

/** Runs the command line in the test's own process. */
public final class InProcess {
    private InProcess() {}

    /** Returns the exit status and all output. */
    public static String filbert(List<String> arguments) {
        StringWriter text = new StringWriter();
        int status = Main.commandLine()
                .setOut(new PrintWriter(text))
                .setErr(new PrintWriter(text))
                .execute(arguments.toArray(String[]::new));
        return status + " " + text.toString().strip();
    }
}
