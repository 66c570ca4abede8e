package io.filbert.server.display;

import com.fasterxml.jackson.jr.ob.JSON;
import io.filbert.protocol.Schema;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns any serialized key or value into text or JSON. It loads no class, and never fails: what it cannot take apart is shown
 * as a type name and bytes. Confined to one thread.
 */
public final class Display {
    private final Parser parser;

    public Display(LongFunction<@Nullable Schema> schemas) {
        parser = new Parser(schemas);
    }

    /** A string is shown as it is. The result may have control characters. */
    public String text(byte[] data) {
        Object value = parser.parse(data);
        return value instanceof String text ? text : nestedText(value);
    }

    /** A tree of maps, lists, strings, numbers, booleans and nulls. */
    public @Nullable Object json(byte[] data) {
        return toJson(parser.parse(data));
    }

    private static String nestedText(@Nullable Object value) {
        if (value instanceof String text) {
            return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
        } else if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        } else if (value instanceof List<?> items) {
            return items.stream().map(Display::nestedText).collect(Collectors.joining(", ", "[", "]"));
        } else if (value instanceof Parser.Pairs map) {
            return map.entries().stream()
                    .map(entry -> nestedText(entry.getKey()) + "=" + nestedText(entry.getValue()))
                    .collect(Collectors.joining(", ", "{", "}"));
        } else if (value instanceof Parser.Fields record) {
            return record.fields().entrySet().stream()
                    .map(field -> field.getKey() + "=" + nestedText(field.getValue()))
                    .collect(Collectors.joining(", ", record.type() + "{", "}"));
        } else if (value instanceof Opaque opaque) {
            return opaque.type() + (opaque.strings().isEmpty() ? "" : nestedText(opaque.strings())) + " 0x"
                    + opaque.hex();
        }
        return value instanceof Parser.JsonText json ? json.text() : String.valueOf(value);
    }

    private static @Nullable Object toJson(@Nullable Object value) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        if (value instanceof List<?> items) {
            return items.stream().map(Display::toJson).toList();
        } else if (value instanceof Parser.Pairs map) {
            return map.entries().stream()
                    .map(entry -> Arrays.asList(toJson(entry.getKey()), toJson(entry.getValue())))
                    .toList();
        } else if (value instanceof Parser.Fields record) {
            object.put("@type", record.type());
            record.fields().forEach((name, field) -> object.put(name, toJson(field)));
            return object;
        } else if (value instanceof Opaque opaque) {
            object.put("@type", opaque.type());
            if (!opaque.strings().isEmpty()) {
                object.put("@strings", opaque.strings());
            }
            object.put("@bytes", opaque.hex());
            return object;
        } else if (value instanceof Parser.JsonText json) {
            try {
                return JSON.builder()
                        .enable(JSON.Feature.USE_BIG_DECIMAL_FOR_FLOATS)
                        .build()
                        .anyFrom(json.text());
            } catch (IOException | NumberFormatException malformed) {
                return json.text();
            }
        }
        boolean isPlain =
                value == null || value instanceof String || value instanceof Boolean || value instanceof Number;
        return isPlain ? value : nestedText(value);
    }
}
