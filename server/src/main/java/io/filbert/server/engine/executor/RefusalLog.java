package io.filbert.server.engine.executor;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.engine.ClientProfile;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts one connection's errors, and logs once each call that is refused for a missing feature, class or permission. Applications often
 * swallow these errors, and only the member's operator can mend the cause. Callable from any thread.
 */
public final class RefusalLog {
    private static final Logger LOG = LoggerFactory.getLogger(RefusalLog.class);
    private static final Set<ErrorCode> LOGGED =
            EnumSet.of(ErrorCode.UNSUPPORTED, ErrorCode.SERIALIZATION, ErrorCode.ACCESS_CONTROL);

    /** The others' messages may quote a key or a value, as those of queries, user code and databases do. */
    private static final Set<ErrorCode> WITHOUT_DATA = EnumSet.of(
            ErrorCode.ACCESS_CONTROL,
            ErrorCode.NATIVE_OUT_OF_MEMORY,
            ErrorCode.OVERLOAD,
            ErrorCode.SPLIT_BRAIN_PROTECTION,
            ErrorCode.TARGET_DISCONNECTED);

    private static final int MAX_LINES = 32;
    private static final int MAX_CHARS = 400;

    public final ClientProfile client;

    private final Set<String> logged = new HashSet<>(0);

    private long count;
    private long lastCall;
    private String lastReason = "";
    private @Nullable ErrorCode lastCode;

    /** The calls that have ended in an error of any kind. {@code lastGist} is the last reason without any user's data. */
    public record Errors(long count, String lastReason, String lastGist) {}

    public RefusalLog(ClientProfile client) {
        this.client = client;
    }

    public synchronized Errors errors() {
        return new Errors(count, lastReason, lastGist());
    }

    synchronized void add(long correlationId, RequestException error) {
        // Each step of one call can fail.
        count += count == 0 || correlationId != lastCall ? 1 : 0;
        lastCall = correlationId;
        lastCode = error.code();
        lastReason = cut(String.valueOf(error.getMessage()));
        if (LOGGED.contains(error.code())) {
            add(String.valueOf(error.getMessage()));
        }
    }

    private void add(String reason) {
        if (logged.size() < MAX_LINES && logged.add(cut(reason))) {
            LOG.warn(
                    "Refused a call of {}: {}{}",
                    client,
                    cut(reason),
                    logged.size() == MAX_LINES ? " (this connection's further refusals are not logged)" : "");
        }
    }

    private String lastGist() {
        if (lastCode == null || WITHOUT_DATA.contains(lastCode)) {
            return lastReason;
        }
        String kind = lastCode == ErrorCode.UNDEFINED
                ? "user code"
                : lastCode.name().toLowerCase(Locale.ROOT).replace('_', ' ');
        return kind + " (the message is hidden)";
    }

    private static String cut(String text) {
        return ClientProfile.cut(text, MAX_CHARS);
    }
}
