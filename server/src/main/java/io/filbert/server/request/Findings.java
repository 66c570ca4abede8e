package io.filbert.server.request;

import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.store.Shard;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one member has found for a query in one turn, and what it has left to do. Between members it is:
 *
 * <pre>
 * | response header | (partition: 4, cursor: 8) ... | list of partial results | the frames of rows ... | end |
 * </pre>
 */
final class Findings {
    private static final int PLACE_BYTES = Integer.BYTES + Long.BYTES;

    /** Frames of keys, values or projections. Whoever takes one out has to release it. */
    final List<Buffer> rows = new ArrayList<>();

    /** Of an aggregate or a page. */
    final List<byte[]> partials = new ArrayList<>();

    final List<PartitionCursor> unfinished = new ArrayList<>();

    /** A whole error message; if it is set, nothing else counts. */
    @Nullable
    Buffer error;

    static Findings ofError(Buffer error) {
        Findings findings = new Findings();
        findings.error = error.chargeTo(null);
        return findings;
    }

    static void writePlaces(MessageWriter out, List<PartitionCursor> places) {
        out.frame();
        places.forEach(place -> out.putInt(place.partition()).putLong(place.cursor()));
    }

    static void readPlaces(MessageReader message, int partitionCount, List<PartitionCursor> places) {
        message.nextBytes();
        int end = message.frameOffset() + message.frameLength();
        for (int at = message.frameOffset(); at + PLACE_BYTES <= end; at += PLACE_BYTES) {
            PartitionCursor place = new PartitionCursor(
                    message.buffer().getInt(at), message.buffer().getLong(at + Integer.BYTES));
            if (place.partition() < 0 || place.partition() >= partitionCount || !Shard.isCursor(place.cursor())) {
                throw RequestException.malformed("a query's place is out of range");
            }
            places.add(place);
        }
    }

    /** Takes another member's reply over. */
    static Findings decode(Buffer reply, int partitionCount) {
        MessageReader message = new MessageReader().wrapResponse(reply.bytes, reply.start, reply.end);
        if (message.isError()) {
            return ofError(reply);
        }
        Findings findings = new Findings();
        readPlaces(message, partitionCount, findings.unfinished);
        for (message.begin(); !message.skipEnd(); ) {
            message.nextBytes();
            findings.partials.add(Copies.ofFrame(message));
        }
        reply.start = message.position();
        reply.end -= Frames.HEADER_BYTES;
        if (reply.length() > 0) {
            findings.rows.add(reply);
        } else {
            reply.release();
        }
        return findings;
    }

    byte[] encode() {
        if (error != null) {
            return error.toArray();
        }
        int frames = 4 + partials.size();
        int length = Frames.RESPONSE_HEADER_BYTES + frames * Frames.HEADER_BYTES + unfinished.size() * PLACE_BYTES;
        HeapMessageWriter out = new HeapMessageWriter(length + (int) bytes());
        writePlaces(out.beginResponse(MessageType.PARTITION_QUERY, 0), unfinished);
        out.begin();
        partials.forEach(out::bytes);
        out.end();
        rows.forEach(piece -> out.append(piece.bytes, piece.start, piece.length()));
        out.end().endMessage();
        return out.array();
    }

    long bytes() {
        long bytes = 0;
        for (Buffer piece : rows) {
            bytes += piece.length();
        }
        for (byte[] partial : partials) {
            bytes += partial.length;
        }
        return bytes;
    }

    void release() {
        rows.forEach(Buffer::release);
        rows.clear();
        if (error != null) {
            error.release();
            error = null;
        }
    }
}
