package io.filbert.server.config;

/** The configuration cannot be used. The message has one line per mistake, and is meant for the operator as it is. */
public final class ConfigException extends RuntimeException {
    public ConfigException(String message) {
        super(message);
    }
}
