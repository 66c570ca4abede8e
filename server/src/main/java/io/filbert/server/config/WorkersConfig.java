package io.filbert.server.config;

/**
 * The threads that serve requests.
 *
 * @param affinity {@code none}, {@code numa}, or CPU sets such as {@code [0-7]:4,[8-15]:4}
 */
public record WorkersConfig(int count, String affinity) {
    static final int MAX_COUNT = 256;

    /** Whether workers are bound to CPUs. */
    public boolean pinned() {
        return !affinity.equals("none");
    }
}
