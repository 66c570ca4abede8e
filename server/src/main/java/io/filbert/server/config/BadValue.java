package io.filbert.server.config;

/** One value is wrong. The message says why and what to write; the catcher adds file, line and key. */
final class BadValue extends RuntimeException {
    BadValue(String message) {
        super(message);
    }
}
