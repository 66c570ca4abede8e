package io.filbert.server.security;

import static java.util.concurrent.TimeUnit.SECONDS;

import org.slf4j.Logger;

/** Logs one kind of warning at most once in ten seconds, so that a stranger cannot fill the log. Thread-safe. */
public final class RareWarning {
    private static final long PAUSE_NANOS = SECONDS.toNanos(10);

    private final Logger log;
    private long nextNanos = System.nanoTime();
    private long leftOut;

    public RareWarning(Logger log) {
        this.log = log;
    }

    public synchronized void warn(String text) {
        if (System.nanoTime() - nextNanos < 0) {
            leftOut++;
            return;
        }
        log.warn("{}{}", text, leftOut == 0 ? "" : " (and " + leftOut + " more since the last such line)");
        nextNanos = System.nanoTime() + PAUSE_NANOS;
        leftOut = 0;
    }
}
