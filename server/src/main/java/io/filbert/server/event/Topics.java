package io.filbert.server.event;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The names of the topics that clients have created. A topic has no other state. Thread-safe. */
public final class Topics {
    static final int MAX_TOPICS = 16_384;

    private final Set<String> names = new HashSet<>();

    /** Returns whether it was there before, like {@link #forget}. */
    public synchronized boolean declare(String name) {
        if (names.size() >= MAX_TOPICS && !names.contains(name)) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_ARGUMENT, "A member holds at most " + MAX_TOPICS + " topics; destroy some");
        }
        return !names.add(name);
    }

    public synchronized boolean forget(String name) {
        return names.remove(name);
    }

    public synchronized boolean isDeclared(String name) {
        return names.contains(name);
    }

    public synchronized List<String> names() {
        return List.copyOf(names);
    }
}
