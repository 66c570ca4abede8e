package io.filbert.server.engine;

import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.engine.call.ClientCalls;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;

/**
 * What a client says about itself when it connects. Any of it may be empty, and all of it is the client's own text.
 *
 * @param type the protocol's code for its language, such as {@code JVM} or {@code PYH}
 */
public record ClientProfile(String name, String type, String version, List<String> labels, InetAddress remote) {
    private static final int MAX_CHARS = 200;
    private static final int MAX_LABEL_CHARS = 64;
    private static final int MAX_LABELS = 8;

    /** Reads a request to authenticate, and leaves its reader where it is. */
    public static ClientProfile of(Request authentication, InetAddress remote) {
        MessageReader in = authentication.fromStart();
        try {
            // The cluster's name, and then the credentials.
            for (int left = authentication.type == MessageType.CLIENT_AUTHENTICATION ? 3 : 2; left > 0; left--) {
                if (!in.skipNull()) {
                    in.nextBytes();
                }
            }
            String type = next(in, MAX_LABEL_CHARS);
            String version = next(in, MAX_LABEL_CHARS);
            String name = next(in, MAX_CHARS);
            List<String> labels = new ArrayList<>();
            if (in.hasNext()) {
                for (in.begin(); labels.size() < MAX_LABELS && !in.skipEnd(); ) {
                    labels.add(next(in, MAX_LABEL_CHARS));
                }
            }
            return new ClientProfile(name, type, version, List.copyOf(labels), remote);
        } catch (RequestException unreadable) {
            return new ClientProfile("", "", "", List.of(), remote); // An odd name is no reason to turn it away.
        }
    }

    public static String cut(String text, int maxChars) {
        return text.length() <= maxChars
                ? text
                : text.substring(0, maxChars - (Character.isHighSurrogate(text.charAt(maxChars - 1)) ? 1 : 0)) + "...";
    }

    @Override
    public String toString() {
        return (type.isEmpty() ? "a client" : "client '" + name + "' (" + type + " " + version + ")") + " at "
                + remote.getHostAddress();
    }

    private static String next(MessageReader in, int maxChars) {
        return cut(in.nextString(ClientCalls.MAX_NAME_BYTES), maxChars);
    }
}
