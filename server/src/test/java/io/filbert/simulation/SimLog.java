package io.filbert.simulation;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import java.util.List;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;

/** Silences the members' log while they run, and keeps the first failure that one of them caught in order to go on. */
final class SimLog extends TurboFilter implements AutoCloseable {
    private final Thread thread = Thread.currentThread();
    private final Thread.UncaughtExceptionHandler usualHandler = thread.getUncaughtExceptionHandler();
    private final List<TurboFilter> filters = ((LoggerContext) LoggerFactory.getILoggerFactory()).getTurboFilterList();
    private Throwable failure;

    SimLog() {
        filters.add(this);
        thread.setUncaughtExceptionHandler((same, thrown) -> keep(thrown));
    }

    @Override
    public FilterReply decide(
            Marker marker, Logger logger, Level level, String format, Object[] arguments, Throwable thrown) {
        if (!thread.equals(Thread.currentThread())) {
            return FilterReply.NEUTRAL;
        }
        if (thrown != null && Level.ERROR.equals(level)) {
            keep(thrown);
        }
        return FilterReply.DENY;
    }

    void check() {
        if (failure != null) {
            throw new AssertionError("A member failed: " + failure, failure);
        }
    }

    private void keep(Throwable thrown) {
        if (failure == null) {
            failure = thrown;
        }
    }

    @Override
    public void close() {
        thread.setUncaughtExceptionHandler(usualHandler);
        filters.remove(this);
    }
}
