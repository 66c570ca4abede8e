package io.filbert.server.engine.executor;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.RequestException;
import io.filbert.server.engine.call.ClientCalls;
import java.net.InetAddress;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs once each call of one connection that is refused for a missing feature, class or permission. Applications often
 * swallow these errors, and only the member's operator can mend the cause. Callable from any thread.
 */
public final class RefusalLog {
    private static final Logger LOG = LoggerFactory.getLogger(RefusalLog.class);
    private static final Set<ErrorCode> LOGGED =
            EnumSet.of(ErrorCode.UNSUPPORTED, ErrorCode.SERIALIZATION, ErrorCode.ACCESS_CONTROL);
    private static final int MAX_LINES = 32;
    private static final int MAX_CHARS = 400;

    private final String client;
    private final Set<String> logged = new HashSet<>(0);

    /** The message is a request to authenticate, which has been read up to the password. */
    public RefusalLog(MessageReader authentication, InetAddress remote) {
        client = cut(describe(authentication)) + " at " + remote.getHostAddress();
    }

    void add(RequestException error) {
        if (LOGGED.contains(error.code())) {
            add(String.valueOf(error.getMessage()));
        }
    }

    private synchronized void add(String reason) {
        if (logged.size() < MAX_LINES && logged.add(cut(reason))) {
            LOG.warn(
                    "Refused a call of {}: {}{}",
                    client,
                    cut(reason),
                    logged.size() == MAX_LINES ? " (this connection's further refusals are not logged)" : "");
        }
    }

    private static String describe(MessageReader authentication) {
        try {
            String type = authentication.nextString(ClientCalls.MAX_NAME_BYTES);
            String version = authentication.nextString(ClientCalls.MAX_NAME_BYTES);
            return "client '" + authentication.nextString(ClientCalls.MAX_NAME_BYTES) + "' (" + type + " " + version
                    + ")";
        } catch (RequestException unreadable) {
            return "a client"; // An odd name is no reason to turn it away.
        }
    }

    private static String cut(String text) {
        return text.length() > MAX_CHARS ? text.substring(0, MAX_CHARS) + "..." : text;
    }
}
