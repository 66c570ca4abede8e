package io.filbert.server.structure.collection;

import io.filbert.object.Outcome;
import io.filbert.object.StoredObjects;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Makes the operations of one kind of collection. Each runs under the partition's lock.
 *
 * @param view makes the cursor over the collection that a request names
 */
public record CollectionCalls<I extends Items>(Engine engine, StoredObjects<?, ?> objects, Function<Request, I> view) {
    /** An {@link Operation.InPartition} on the collection that its request names. */
    public interface Handler<I> {
        Outcome run(I items, Request request, Outbox out);
    }

    public Operation read(MessageType type, Handler<? super I> handler) {
        return call(type, Operation.Access.READ, Action.READ, handler);
    }

    public Operation write(MessageType type, Action action, Handler<? super I> handler) {
        return call(type, Operation.Access.WRITE, action, handler);
    }

    public Operation size(MessageType type) {
        return figure(type, (items, out) -> out.putInt((int) Math.min(items.size(), Integer.MAX_VALUE)));
    }

    public Operation isEmpty(MessageType type) {
        return figure(type, (items, out) -> out.putBoolean(items.size() == 0));
    }

    public Operation figure(MessageType type, BiConsumer<I, Outbox> writer) {
        return read(type, (items, request, out) -> {
            writer.accept(items, out);
            return Outcome.APPLIED;
        });
    }

    /** Answers with all items. */
    public Operation copy(MessageType type) {
        return read(type, (items, request, out) -> Walk.of(request).copy(items, Long.MAX_VALUE, out))
                .inSteps();
    }

    public Operation contains(MessageType type) {
        return read(type, (items, request, out) -> answer(findGiven(items), out))
                .inSteps();
    }

    public Operation containsAll(MessageType type) {
        return read(type, CollectionCalls::containsAll).inSteps();
    }

    /** Answers false if the collection is full, or takes no second of this value. */
    public Operation add(MessageType type) {
        return write(type, Action.ADD, (items, request, out) -> {
            request.message.nextData();
            return answer(items.room() == 0 ? Outcome.SKIPPED : addOne(items), out);
        });
    }

    /** Removes the first item that equals a value. */
    public Operation remove(MessageType type) {
        return write(type, Action.REMOVE, (items, request, out) -> {
                    Outcome found = findGiven(items);
                    return answer(found == Outcome.APPLIED ? removeOne(items) : found, out);
                })
                .inSteps();
    }

    public Operation removeAll(MessageType type) {
        return filter(type, true);
    }

    public Operation retainAll(MessageType type) {
        return filter(type, false);
    }

    /** It takes one step, unless listeners have to hear of each item. */
    public Operation clear(MessageType type) {
        return write(type, Action.REMOVE, (items, request, out) -> {
                    if (engine.events().emitter().wants(items.object, request.partition)) {
                        return Walk.of(request).removeIf(items, () -> true);
                    }
                    Outcome outcome = items.clear();
                    return outcome == Outcome.APPLIED ? items.served() : outcome;
                })
                .inSteps();
    }

    /** Adds the given value. */
    public static Outcome addOne(Items items) {
        Outcome admission = items.admit(items.request.message.length());
        Outcome outcome = admission == Outcome.APPLIED ? items.add() : admission;
        return outcome == Outcome.APPLIED ? items.served() : outcome;
    }

    /** Removes the item that the cursor is at. */
    public static Outcome removeOne(Items items) {
        Outcome admission = items.admit(0);
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        items.remove();
        return items.served();
    }

    /**
     * Answers with the item that the cursor is at, and removes it. The reply comes first, so that an item is never removed by
     * a try that has to be repeated.
     */
    public static Outcome takeOne(Items items, Outbox out) {
        boolean isLost = items.length() == 0;
        Outcome outcome = isLost || items.write(out) ? removeOne(items) : Outcome.NEEDS_BUFFER;
        if (isLost && outcome == Outcome.APPLIED) {
            throw items.lost("It has been removed");
        }
        return outcome;
    }

    /**
     * Adds the values of a list, and answers whether any was added. It adds none unless there is room for all. If it fails
     * for lack of memory, the items before that point stay.
     */
    public static Outcome addAll(Items items, Request request, Outbox out) {
        Walk walk = Walk.of(request);
        Given given = walk.given(request, false);
        if (given.left() > items.room() && walk.hasChanged) {
            throw full(items, given);
        }
        Outcome outcome = given.left() > items.room()
                ? Outcome.SKIPPED
                : items.inOneGroup(walk, () -> given.forEach(items, items::admit, items::add));
        // Another owner's false could also mean that it is full.
        walk.answersTrue = walk.hasChanged && items.capacity() == Integer.MAX_VALUE;
        out.putBoolean(walk.hasChanged);
        return outcome;
    }

    public static RequestException full(Items items, Given given) {
        return new RequestException(
                ErrorCode.ILLEGAL_STATE,
                "The " + items.object.objectName() + " is full: it has no room for " + (given.done() + given.left())
                        + " items; " + given.done() + " of them were added");
    }

    /** Moves to the first item that equals the value in the request's next frame. */
    public static Outcome findGiven(Items items) {
        items.request.message.nextData();
        return Walk.of(items.request).find(items, items::isGiven);
    }

    /** Answers whether an outcome is {@link Outcome#APPLIED}. */
    public static Outcome answer(Outcome outcome, Outbox out) {
        out.putBoolean(outcome == Outcome.APPLIED);
        return outcome;
    }

    /** Answers whether any of a call's steps has changed something. */
    public static Outcome answerChanged(Outcome outcome, Walk walk, Outbox out) {
        walk.answersTrue = walk.hasChanged;
        out.putBoolean(walk.hasChanged);
        return outcome;
    }

    private Operation call(MessageType type, Operation.Access access, Action action, Handler<? super I> handler) {
        return Operation.inPartition(
                        type,
                        access,
                        Need.on(objects.type(), action),
                        (request, out) -> handler.run(view.apply(request), request, out))
                .on(objects);
    }

    private Operation filter(MessageType type, boolean removesGiven) {
        return write(type, Action.REMOVE, (items, request, out) -> {
                    Walk walk = Walk.of(request);
                    GivenSet given = walk.givenSet(items);
                    return given == null
                            ? Outcome.UNFINISHED
                            : answerChanged(walk.removeIf(items, () -> given.sees(items) == removesGiven), walk, out);
                })
                .inSteps();
    }

    private static Outcome containsAll(Items items, Request request, Outbox out) {
        Walk walk = Walk.of(request);
        GivenSet given = walk.givenSet(items);
        if (given == null) {
            return Outcome.UNFINISHED;
        }
        return answer(
                given.hasSeenAll() ? Outcome.APPLIED : walk.find(items, () -> given.sees(items) && given.hasSeenAll()),
                out);
    }
}
