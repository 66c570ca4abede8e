package io.filbert.server.structure.queue;

import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static java.util.Objects.requireNonNull;

import io.filbert.object.Outcome;
import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.store.record.EntryRecord;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The calls that look at a queue's items one by one. Each does so in one hold of the lock, and so sees the queue at one
 * moment. One that would have to go further than {@link Items#MAX_PER_CALL}, or than a reply's bytes, fails and changes
 * nothing. Items are equal if their serialized forms are, and one that the disk has lost equals none.
 */
final class WalkCalls {
    private WalkCalls() {}

    static List<Operation> operations(StoredQueues queues) {
        return List.of(
                queues.call(MessageType.QUEUE_ITERATOR, READ, Action.READ, WalkCalls::copy),
                queues.call(MessageType.QUEUE_CONTAINS, READ, Action.READ, WalkCalls::contains),
                queues.call(MessageType.QUEUE_CONTAINS_ALL, READ, Action.READ, WalkCalls::containsAll),
                queues.call(MessageType.QUEUE_REMOVE, WRITE, Action.REMOVE, WalkCalls::remove),
                queues.call(MessageType.QUEUE_COMPARE_AND_REMOVE_ALL, WRITE, Action.REMOVE, WalkCalls::filter),
                queues.call(MessageType.QUEUE_COMPARE_AND_RETAIN_ALL, WRITE, Action.REMOVE, WalkCalls::filter));
    }

    private static Outcome copy(Items items, Request request, Outbox out) {
        out.begin();
        EntryRecord unwritten = find(items, request, out, item -> item.isUnknown() || !Entries.writeValue(item, out));
        if (unwritten != null && unwritten.isUnknown()) {
            throw items.unreadable();
        }
        out.end();
        return unwritten == null ? Outcome.APPLIED : Outcome.NEEDS_BUFFER;
    }

    private static Outcome contains(Items items, Request request, Outbox out) {
        out.putBoolean(findValue(items, request, out) != null);
        return Outcome.APPLIED;
    }

    private static Outcome remove(Items items, Request request, Outbox out) {
        EntryRecord item = findValue(items, request, out);
        out.putBoolean(item != null);
        if (item == null) {
            return Outcome.SKIPPED;
        }
        Outcome admission = items.admit(0);
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        items.remove(item);
        return items.served();
    }

    private static Outcome containsAll(Items items, Request request, Outbox out) {
        Set<ByteBuffer> missing = valuesOf(request);
        out.putBoolean(missing.isEmpty()
                || find(items, request, out, item -> missing.remove(identityOf(item)) && missing.isEmpty()) != null);
        return Outcome.APPLIED;
    }

    private static Outcome filter(Items items, Request request, Outbox out) {
        Set<ByteBuffer> given = valuesOf(request);
        boolean removesGiven = request.type == MessageType.QUEUE_COMPARE_AND_REMOVE_ALL;
        List<Long> leaving = new ArrayList<>();
        find(items, request, out, item -> {
            if (given.contains(identityOf(item)) == removesGiven) {
                leaving.add(items.number());
            }
            return false;
        });
        out.putBoolean(!leaving.isEmpty());
        Outcome admission = leaving.isEmpty() ? Outcome.SKIPPED : items.admit(0);
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        leaving.forEach(number -> items.remove(requireNonNull(items.moveTo(number))));
        return items.served();
    }

    private static @Nullable EntryRecord findValue(Items items, Request request, Outbox out) {
        request.nextValue(request.value);
        return find(items, request, out, item -> !item.isUnknown() && item.hasValue(request.value));
    }

    /** Moves to the first item that passes the test, or returns null. */
    private static @Nullable EntryRecord find(Items items, Request request, Outbox out, Predicate<EntryRecord> test) {
        long bytesLeft = out.maxReplyBytes();
        for (int left = items.fetch(Items.MAX_PER_CALL, bytesLeft), seen = 0; seen < items.size(); seen++) {
            EntryRecord item = seen < left && bytesLeft >= 0 ? items.next() : null;
            if (item == null) {
                throw tooLarge(request, out.maxReplyBytes());
            }
            if (test.test(item)) {
                return item;
            }
            bytesLeft -= item.valueLength();
        }
        return null;
    }

    /** A tree, since a client could choose values whose hashes collide. */
    private static Set<ByteBuffer> valuesOf(Request request) {
        MessageReader in = request.message;
        int count = in.beginDataList();
        if (count > Items.MAX_PER_CALL) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    request.type.label() + " takes at most " + Items.MAX_PER_CALL + " values");
        }
        Set<ByteBuffer> values = new TreeSet<>();
        for (int i = 0; i < count; i++) {
            values.add(in.nextSlice().position(Data.TYPE_OFFSET));
        }
        return values;
    }

    /** A value's partition hash takes no part in equality. */
    private static ByteBuffer identityOf(EntryRecord item) {
        return item.isUnknown()
                ? ByteBuffer.allocate(0)
                : ByteBuffer.wrap(Entries.valueOf(item)).position(Data.TYPE_OFFSET);
    }

    private static RequestException tooLarge(Request request, int maxBytes) {
        return new RequestException(
                ErrorCode.RESULT_TOO_LARGE,
                request.type.label() + " looks at no more than " + Items.MAX_PER_CALL + " items or " + (maxBytes >> 20)
                        + " MiB, and the queue '" + request.objectName()
                        + "' has more; take some with poll or drainTo");
    }
}
