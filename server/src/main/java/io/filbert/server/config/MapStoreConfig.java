package io.filbert.server.config;

import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The {@code map-store} of a map's block.
 *
 * @param source the name of a class, or an object that a client has serialized, in Base64
 * @param writeDelaySeconds 0 for write-through
 * @param writeBatchSize below 2, the member chooses
 * @param eager whether the initial load comes before {@code getMap} returns
 */
public record MapStoreConfig(
        Origin origin,
        String source,
        Map<String, String> properties,
        int writeDelaySeconds,
        int writeBatchSize,
        boolean writeCoalescing,
        boolean eager) {

    private static final Pattern SECRET =
            Pattern.compile("(?i)pass|pwd|secret|token|credential|auth|jaas|(api|access|account|private).?key|sig=|@");

    /** Anything shorter would be found in most texts. */
    private static final int MIN_HIDDEN_CHARS = 4;

    /** Where the store comes from, in the order of precedence. */
    public enum Origin {
        FACTORY_IMPLEMENTATION,
        FACTORY_CLASS_NAME,
        IMPLEMENTATION,
        CLASS_NAME;

        public String key() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }

        public boolean isFactory() {
            return this == FACTORY_IMPLEMENTATION || this == FACTORY_CLASS_NAME;
        }

        public boolean isClass() {
            return this == CLASS_NAME || this == FACTORY_CLASS_NAME;
        }
    }

    public MapStoreConfig {
        properties = Collections.unmodifiableMap(new TreeMap<>(properties));
    }

    /** Whether a property's name or value looks as if it held a password, and so is never printed. */
    public static boolean isSecret(String name, String value) {
        return SECRET.matcher(name + " " + value).find();
    }

    /** A store's message without the secrets among the properties. Drivers like to quote their URL. */
    public String hideSecretsIn(String message) {
        return properties.entrySet().stream()
                .filter(each ->
                        each.getValue().length() >= MIN_HIDDEN_CHARS && isSecret(each.getKey(), each.getValue()))
                .map(Map.Entry::getValue)
                .sorted(Comparator.comparingInt(String::length).reversed())
                .reduce(message, (text, secret) -> text.replace(secret, Secret.MASK));
    }

    @Override
    public String toString() {
        return (origin.isClass() ? source : "a serialized object") + " with " + properties.keySet();
    }
}
