package io.filbert.server.config;

/** One value is wrong. The message says why and what to write; the catcher adds file, line and key. */
public final class BadValue extends IllegalArgumentException {
    public BadValue(String message) {
        super(message);
    }
}
