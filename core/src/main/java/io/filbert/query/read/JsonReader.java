package io.filbert.query.read;

import io.filbert.protocol.Data;
import io.filbert.protocol.Scalars;
import io.filbert.query.value.Cell;
import io.filbert.query.value.DataBuffer;
import io.filbert.query.value.JsonText;
import java.nio.ByteBuffer;

/**
 * Reads attributes of JSON documents, and each only as far as the attribute.
 *
 * <p>As in Hazelcast, what lies behind a syntax error is null, so that one client's bad document fails nobody's query.
 */
final class JsonReader {
    private static final int WORK_PER_BYTE = 2;

    /** An exception, and a warning. */
    private static final int ERROR_WORK = 20_000;

    private final JsonScanner json = new JsonScanner();

    boolean read(ByteBuffer in, AttributePath path, ValueSink sink, EntryReader reader) {
        json.wrap(DataBuffer.arrayOf(in), JsonText.START, JsonText.START + Scalars.count(in, Data.HEADER_BYTES));
        try {
            boolean stopped = walk(path.steps, 0, sink, reader);
            reader.spend((long) WORK_PER_BYTE * json.at);
            return stopped;
        } catch (JsonScanner.Malformed e) {
            if (e.isOverLimit) {
                throw reader.malformed(path.isOfKey, "its JSON is over a limit: " + e.getMessage());
            }
            reader.spend(ERROR_WORK + (long) WORK_PER_BYTE * json.at);
            reader.warnOfMalformedJson(path, String.valueOf(e.getMessage()));
            Cell cell = path.mayHaveSeveralValues() ? reader.cell.setPlaceholder() : reader.cell.setNull();
            return reader.emit(sink, cell);
        }
    }

    /** Starts at the next value. What is missing is null, except under {@code [any]}, where it is nothing. */
    private boolean walk(AttributePath.Step[] steps, int first, ValueSink sink, EntryReader reader) {
        for (int i = first; i < steps.length; i++) {
            if (steps[i].index == AttributePath.Step.ANY && json.peek() == '[') {
                return walkItems(steps, i + 1, sink, reader);
            }
            if (!find(steps[i], i)) {
                return first == 0 && reader.emit(sink, reader.cell.setNull());
            }
        }
        return reader.emit(sink, json.load(reader.cell, steps.length));
    }

    private boolean walkItems(AttributePath.Step[] steps, int first, ValueSink sink, EntryReader reader) {
        for (boolean more = json.enter(']'); more; more = json.hasMore(']')) {
            int item = json.at;
            if (walk(steps, first, sink, reader)) {
                return true;
            }
            if (first < steps.length) {
                // The walk has stopped somewhere inside the item.
                reader.spend((long) WORK_PER_BYTE * (json.at - item));
                json.at = item;
                json.passValue(first);
            }
        }
        return false;
    }

    /** Moves to a member or an item of the next value. */
    private boolean find(AttributePath.Step step, int depth) {
        boolean isName = step.index == AttributePath.Step.NAME;
        int first = json.peek();
        if (first != (isName ? '{' : '[')) {
            if (first != '{' && first != '[') {
                json.passValue(depth);
            }
            return false;
        }
        char closing = isName ? '}' : ']';
        int index = 0;
        for (boolean more = json.enter(closing); more; more = json.hasMore(closing)) {
            if (isName ? json.passName(step) : index++ == step.index) {
                return true;
            }
            json.passValue(depth + 1);
        }
        return false;
    }
}
