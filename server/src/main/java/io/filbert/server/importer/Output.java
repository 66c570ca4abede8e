package io.filbert.server.importer;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.client.FilbertException;
import io.filbert.protocol.Data;
import io.filbert.protocol.TypeId;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What an import prints: results, and apart from them progress and warnings. Each call of a consumer is one line. */
public final class Output {
    private static final int MAX_WARNINGS = 20;
    private static final int MAX_TEXT_CHARS = 100;
    private static final int MAX_HEX_BYTES = 32;
    private static final int MAX_NUMBER_BYTES = 64;

    private final Consumer<String> results;
    private final Consumer<String> remarks;
    private final Set<String> warnings = new HashSet<>();
    private long progressNanos = System.nanoTime();
    private String lastProgress = "";

    /** The lines hold names and keys as they are, so the consumers have to escape control characters. */
    public Output(Consumer<String> results, Consumer<String> remarks) {
        this.results = results;
        this.remarks = remarks;
    }

    void say(String line) {
        results.accept(line);
    }

    /** Prints the first few items of so many. */
    void list(List<String> first, long total) {
        first.forEach(item -> say("  " + item));
        if (total > first.size()) {
            say(String.format(Locale.ROOT, "  and %,d more", total - first.size()));
        }
    }

    void remark(String line) {
        remarks.accept(line);
    }

    /** Prints each of the first few warnings once. */
    void warn(String text) {
        if (warnings.size() < MAX_WARNINGS && warnings.add(text)) {
            remark("warning: " + text);
        }
    }

    /** Prints it if so much time has passed and it is news. */
    void progress(int everySeconds, Supplier<String> state) {
        if (System.nanoTime() - progressNanos > SECONDS.toNanos(everySeconds)) {
            progressNanos = System.nanoTime();
            String line = state.get();
            if (!line.equals(lastProgress)) {
                remark(line);
            }
            lastProgress = line;
        }
    }

    static String count(long number, String one, String many) {
        return String.format(Locale.ROOT, "%,d %s", number, number == 1 ? one : many);
    }

    static String quote(String text) {
        return text.codePointCount(0, text.length()) <= MAX_TEXT_CHARS
                ? "'" + text + "'"
                : "'" + text.substring(0, text.offsetByCodePoints(0, MAX_TEXT_CHARS)) + "'...";
    }

    static String describe(Lead lead) {
        return "map " + quote(lead.map().name) + ", key " + describeKey(lead.map(), lead.key());
    }

    private static String describeKey(MapPair map, byte[] key) {
        int type = TypeId.of(key);
        try {
            if (type == TypeId.STRING) {
                return quote(String.valueOf(map.source.toObject(key)));
            }
            if (TypeId.isScalar(type) && key.length <= MAX_NUMBER_BYTES) {
                return String.valueOf(map.source.toObject(key));
            }
        } catch (FilbertException unreadable) {
            // Its bytes will do.
        }
        int end = Math.min(key.length, Data.HEADER_BYTES + MAX_HEX_BYTES);
        return "of type " + type + " with the bytes " + HexFormat.of().formatHex(key, Data.HEADER_BYTES, end)
                + (end < key.length ? "..." : "");
    }
}
