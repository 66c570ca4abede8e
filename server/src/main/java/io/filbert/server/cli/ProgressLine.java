package io.filbert.server.cli;

import io.filbert.server.backup.tool.Progress;
import io.filbert.server.cli.shared.Terminal;
import io.filbert.server.config.Sizes;
import java.io.PrintWriter;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Shows progress: on a terminal as one line that changes, and elsewhere as a line now and then. */
final class ProgressLine implements Progress, AutoCloseable {
    private static final long TERMINAL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long LOG_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final PrintWriter out;

    @SuppressWarnings("SystemConsoleNull") // Where it is never null, a log gets more lines than it needs.
    private final boolean isTerminal = System.console() != null;

    private String activity = "";
    private long shownNanos;

    /** The latest state, unless it has been shown. */
    private @Nullable String unshown;

    private boolean lineIsOpen;

    ProgressLine(PrintWriter out) {
        this.out = out;
    }

    @Override
    public void update(String newActivity, double fraction, long bytes) {
        long nowNanos = System.nanoTime();
        if (!newActivity.equals(activity)) {
            close();
            activity = newActivity;
            shownNanos = nowNanos;
        }
        unshown = activity + ": " + (int) (100 * fraction) + "%, " + Sizes.rounded(bytes);
        if (nowNanos - shownNanos >= (isTerminal ? TERMINAL_NANOS : LOG_NANOS)) {
            shownNanos = nowNanos;
            show();
        }
    }

    @Override
    public void note(String text) {
        close();
        out.println(Terminal.escape(text));
    }

    /** Ends the line, with the latest state. */
    @Override
    public void close() {
        show();
        if (lineIsOpen) {
            out.println();
            lineIsOpen = false;
        }
    }

    private void show() {
        if (unshown != null && isTerminal) {
            out.print("\r" + unshown + "   ");
            out.flush();
            lineIsOpen = true;
        } else if (unshown != null) {
            out.println(unshown);
        }
        unshown = null;
    }
}
