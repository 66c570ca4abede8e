package io.filbert.server.structure.collection;

import io.filbert.object.Outcome;
import io.filbert.protocol.MessageReader;
import io.filbert.server.engine.Request;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * A cursor over the list of values in a request, which can also be a list of keys that each have a list of values. Offsets
 * count from the request's start, since it is copied between two steps.
 */
public final class Given {
    /** {@code keyBytes} covers the key's frame and the beginning of its list, and is 0 before the first key. */
    private record Place(int next, int keyAt, int keyBytes) {}

    private final boolean underKeys;
    private final int firstAt;
    private Place place;
    private int left;
    private int done;

    /** Checks the whole list, so that a malformed request changes nothing. */
    Given(Request request, boolean underKeys) {
        MessageReader in = request.message;
        this.underKeys = underKeys;
        in.begin();
        firstAt = in.position() - in.start();
        place = new Place(firstAt, 0, 0);
        while (!in.skipEnd()) {
            if (underKeys) {
                request.nextKey();
                left += in.beginDataList();
                in.skipToEnd();
            } else {
                in.nextData();
                left++;
            }
        }
    }

    public int left() {
        return left;
    }

    public int done() {
        return done;
    }

    /**
     * Takes a step. It reads each value, and its key, before it calls the action. A value whose outcome is not done is the
     * first of the next step.
     *
     * @param admission is asked with the step's bytes
     */
    public Outcome forEach(Items items, IntFunction<Outcome> admission, Supplier<Outcome> action) {
        Request request = items.request;
        int count = 0;
        long bytes = 0;
        for (Place at = resume(request); count < left && !Items.isEnough(count, bytes); count++) {
            at = advance(at, request);
            bytes += items.costOf(request.message.frameLength() + at.keyBytes);
            if (items.hasDisk()) {
                items.wantGiven();
            }
        }
        items.scanner().requireWanted();
        Outcome outcome = count == 0 ? Outcome.APPLIED : admission.apply((int) bytes);
        for (Place at = resume(request); outcome.isDone() && count > 0; count--) {
            at = advance(at, request);
            outcome = action.get();
            if (outcome.isDone()) {
                place = at;
                left--;
                done++;
            }
        }
        return !outcome.isDone() ? outcome : left > 0 ? Outcome.UNFINISHED : Outcome.APPLIED;
    }

    /** Moves what precedes the list up to the first value that is left, and returns the distance. */
    int dropDone(MessageReader request) {
        ByteBuffer buffer = request.buffer();
        int keyTo = place.next - place.keyBytes;
        buffer.put(request.start() + keyTo, buffer, request.start() + place.keyAt, place.keyBytes);
        buffer.put(request.start() + keyTo - firstAt, buffer, request.start(), firstAt);
        return keyTo - firstAt;
    }

    private Place resume(Request request) {
        MessageReader in = request.message;
        if (place.keyBytes > 0) {
            in.seek(in.start() + place.keyAt);
            request.nextKey();
        }
        return place;
    }

    private Place advance(Place from, Request request) {
        MessageReader in = request.message;
        in.seek(in.start() + from.next);
        int keyAt = from.keyAt;
        int keyBytes = from.keyBytes;
        while (underKeys && (keyBytes == 0 || in.skipEnd())) {
            keyAt = in.position() - in.start();
            request.nextKey();
            in.begin();
            keyBytes = in.position() - in.start() - keyAt;
        }
        in.nextData();
        return new Place(in.position() - in.start(), keyAt, keyBytes);
    }
}
