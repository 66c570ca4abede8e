package io.filbert.server.structure.map.processor;

import io.filbert.map.lock.Holder;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a processor's request for one key asks beside its code. A client's asks nothing more; the others are a {@code
 * PARTITION_PROCESS}, one key's part in a call on many:
 *
 * <pre>
 * request:  | thread: 8 | kind: 1 | only if present: 1 | map name | code | key | matched value? | predicate? |
 * response: | changed: 1 | result? |
 * </pre>
 *
 * A key that a query has found comes with the value that matched. If the entry has another by now, the answer is
 * "changed", and the key comes again with the predicate. So a large predicate is not sent and compiled for each key.
 *
 * @param hasMatchedValue whether the request's {@code expected} is set
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record ProcessorStep(
        ProcessorJob.Kind kind, boolean onlyIfPresent, boolean hasMatchedValue, byte @Nullable [] predicate) {
    static final ProcessorStep COMPARISON = new ProcessorStep(ProcessorJob.Kind.COMPARE, true, false, null);

    private static final ProcessorStep OF_CLIENT = new ProcessorStep(ProcessorJob.Kind.PROCESS, false, false, null);
    private static final List<ProcessorJob.Kind> KINDS =
            List.of(ProcessorJob.Kind.PROCESS, ProcessorJob.Kind.REPLACE, ProcessorJob.Kind.REMOVE);

    /** Reads on from the key. */
    static ProcessorStep read(Request request) {
        if (request.type != MessageType.PARTITION_PROCESS) {
            return OF_CLIENT;
        }
        MessageReader message = request.message;
        int kind = message.fixedByte(Long.BYTES);
        if (kind < 0 || kind >= KINDS.size()) {
            throw RequestException.malformed("no such kind of processor");
        }
        boolean hasMatchedValue = !message.skipNull();
        if (hasMatchedValue) {
            request.nextValue(request.expected);
        }
        return new ProcessorStep(
                KINDS.get(kind),
                message.fixedByte(Long.BYTES + 1) != 0,
                hasMatchedValue,
                Entries.nextDataOrNull(message));
    }

    /** Writes the fixed part. */
    static void begin(MessageWriter out, ProcessorJob.Kind kind, boolean onlyIfPresent) {
        out.putLong(Holder.ANY_THREAD).putByte(KINDS.indexOf(kind)).putBoolean(onlyIfPresent);
    }
}
