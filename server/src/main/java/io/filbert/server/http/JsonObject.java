package io.filbert.server.http;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;

/** A JSON object in the making, with its fields in order. A value is a scalar, an array, a list or another object. */
public final class JsonObject extends LinkedHashMap<String, Object> {

    public JsonObject with(String name, Object value) {
        put(name, value);
        return this;
    }

    public byte[] toBytes() {
        try {
            return JSON.std.asBytes(this);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
