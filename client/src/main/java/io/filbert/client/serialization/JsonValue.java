package io.filbert.client.serialization;

import static java.util.Objects.requireNonNull;

/**
 * JSON text, which other clients read as their {@code HazelcastJsonValue}. It is not validated.
 *
 * @param value the text
 */
public record JsonValue(String value) {
    /** Refuses null. */
    public JsonValue {
        requireNonNull(value, "value");
    }

    /** Returns the text. */
    public String getValue() {
        return value;
    }

    @Override
    public String toString() {
        return value;
    }
}
