package io.filbert.server.structure.collection;

import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Continuation;
import io.filbert.server.engine.Request;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** How far a call on a collection has come, and the ways in which it takes a step. */
public final class Walk extends Continuation {
    /** From {@link Items#position}; null at the start. */
    public @Nullable Object position;

    // These two are the call's own.
    public long count;
    public boolean isInSecondPass;

    private @Nullable Given given;
    private @Nullable GivenSet givenSet;

    private Walk() {}

    public static Walk of(Request request) {
        if (request.continuation instanceof Walk begun) {
            return begun;
        }
        Walk walk = new Walk();
        request.continuation = walk;
        return walk;
    }

    /** The values in the list that the request's reader is about to read, as far as they are yet to be dealt with. */
    public Given given(Request request, boolean underKeys) {
        if (given == null) {
            given = new Given(request, underKeys);
        }
        return given;
    }

    @Override
    public int shorten(MessageReader request) {
        int bytes = given == null ? 0 : given.dropDone(request);
        given = null;
        return bytes;
    }

    /** Stops at the first item that passes the test. Returns {@link Outcome#SKIPPED} if there is none. */
    public Outcome find(Items items, BooleanSupplier test) {
        items.begin(position);
        while (items.next()) {
            if (test.getAsBoolean()) {
                return Outcome.APPLIED;
            }
        }
        return items.isAtEnd() ? Outcome.SKIPPED : pause(items);
    }

    public Outcome removeIf(Items items, BooleanSupplier test) {
        Outcome admission = items.admit(0);
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        return items.inOneGroup(
                this,
                () -> find(items, () -> {
                    if (test.getAsBoolean()) {
                        items.remove();
                    }
                    return false;
                }));
    }

    /** Answers with a list of at most so many items. */
    public Outcome copy(Items items, long most, Outbox out) {
        int mark = out.begin().position();
        items.limitTo(most - count);
        items.begin(position);
        long copied = count;
        for (; items.next(); copied++) {
            if (!items.write(out)) {
                if (gatheredBytes() > 0) {
                    throw overloaded();
                }
                return Outcome.NEEDS_BUFFER;
            }
        }
        if ((long) gatheredBytes() + out.position() - mark > out.maxReplyBytes()) {
            throw tooLarge(items, out);
        }
        if (gatheredBytes() > 0 && isOverloading(items)) {
            throw overloaded();
        }
        count = copied;
        return endStep(items, items.isAtEnd() || copied == most, mark, out);
    }

    /** Removes at most so many items, and answers with a list of them. If it {@link #mayEndEarly}, so many bytes end it too. */
    public Outcome take(Items items, long most, int maxBytes, Outbox out) {
        Outcome admission = items.admit(0);
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        int mark = out.begin().position();
        items.limitTo(most - count);
        items.begin(position);
        return items.inOneGroup(this, () -> {
            int kept = mark;
            try {
                while (items.next()) {
                    boolean isFirst = count == 0;
                    if (isFirst && items.length() == 0) {
                        items.remove();
                        throw items.lost("It has been removed");
                    }
                    long bytes = (long) gatheredBytes() + kept - mark + items.length();
                    if (mayEndEarly && !isFirst && (items.length() == 0 || bytes > maxBytes)) {
                        return endStep(items, true, mark, out);
                    }
                    // The reply comes first, so that no item is removed that it lacks.
                    if (!items.write(out)) {
                        if (mayEndEarly && !isFirst) {
                            return endStep(items, true, mark, out);
                        }
                        return kept == mark ? Outcome.NEEDS_BUFFER : keep(mark, out);
                    }
                    items.remove();
                    kept = out.position();
                    count++;
                }
            } catch (RuntimeException failure) {
                if (kept == mark) {
                    throw failure;
                }
                // The next step meets it again, when what was taken is safe.
                out.rewind(kept);
                return keep(mark, out);
            }
            return endStep(items, items.isAtEnd() || count == most || (mayEndEarly && isOverloading(items)), mark, out);
        });
    }

    public static RequestException tooLarge(Items items, Outbox out) {
        return new RequestException(
                ErrorCode.RESULT_TOO_LARGE,
                "The items that were asked of the " + items.object.objectName() + " take more than the largest reply, "
                        + (out.maxReplyBytes() >> 20) + " MiB");
    }

    /** Returns null if it needs another step to look at them all. */
    @Nullable
    GivenSet givenSet(Items items) {
        if (givenSet == null) {
            givenSet = new GivenSet(items.request.message, items.objects.store().hashSeed());
        }
        return givenSet.fill(items.request.message) ? givenSet : null;
    }

    /** Calls that waited, each holding half a result, could wait for each other for ever. */
    private static RequestException overloaded() {
        return new RequestException(ErrorCode.OVERLOAD, "The member's network buffers are full; try again");
    }

    private Outcome pause(Items items) {
        position = items.position();
        return Outcome.UNFINISHED;
    }

    private boolean isOverloading(Items items) {
        return items.engine.budget().isAboveFree(gatheredBytes())
                && items.engine.budget().isTight();
    }

    /** A list that one step has completed goes out as any reply does. */
    private Outcome endStep(Items items, boolean isLast, int mark, Outbox out) {
        if (isLast && gatheredBytes() == 0) {
            out.end();
            return Outcome.APPLIED;
        }
        isComplete = isLast;
        keep(mark, out);
        return isLast ? Outcome.UNFINISHED : pause(items);
    }

    private Outcome keep(int mark, Outbox out) {
        if (out.position() > mark) {
            gather(out.cut(mark));
        }
        out.end();
        return Outcome.UNFINISHED;
    }
}
