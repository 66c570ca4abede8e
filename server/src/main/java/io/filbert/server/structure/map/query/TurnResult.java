package io.filbert.server.structure.map.query;

import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.call.PartitionWalk.Place;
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
public final class TurnResult {
    private static final int PLACE_BYTES = Integer.BYTES + Long.BYTES;

    /** Frames of keys, values or projections. Whoever takes one out has to release it. */
    public final List<Buffer> rows = new ArrayList<>();

    /** Of an aggregate or a page. */
    final List<byte[]> partials = new ArrayList<>();

    final List<Place> unfinished = new ArrayList<>();

    /** A whole error message; if it is set, nothing else counts. */
    @Nullable
    Buffer error;

    static TurnResult ofError(Buffer error) {
        TurnResult result = new TurnResult();
        result.error = error.chargeTo(null);
        return result;
    }

    static void writePlaces(MessageWriter out, List<Place> places) {
        out.frame();
        places.forEach(place -> out.putInt(place.partition()).putLong(place.cursor()));
    }

    static void readPlaces(MessageReader message, int partitionCount, List<Place> places) {
        message.nextBytes();
        int end = message.frameOffset() + message.frameLength();
        for (int at = message.frameOffset(); at + PLACE_BYTES <= end; at += PLACE_BYTES) {
            Place place =
                    new Place(message.buffer().getInt(at), message.buffer().getLong(at + Integer.BYTES));
            if (place.partition() < 0 || place.partition() >= partitionCount || !Shard.isCursor(place.cursor())) {
                throw RequestException.malformed("a query's place is out of range");
            }
            places.add(place);
        }
    }

    /** Takes another member's reply over. */
    static TurnResult decode(Buffer reply, int partitionCount) {
        MessageReader message = reply.asResponse();
        if (message.isError()) {
            return ofError(reply);
        }
        TurnResult result = new TurnResult();
        readPlaces(message, partitionCount, result.unfinished);
        for (message.begin(); !message.skipEnd(); ) {
            message.nextBytes();
            result.partials.add(Entries.ofFrame(message));
        }
        reply.start = message.position();
        reply.end -= Frames.HEADER_BYTES;
        if (reply.length() > 0) {
            result.rows.add(reply);
        } else {
            reply.release();
        }
        return result;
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

    public void release() {
        rows.forEach(Buffer::release);
        rows.clear();
        if (error != null) {
            error.release();
            error = null;
        }
    }
}
