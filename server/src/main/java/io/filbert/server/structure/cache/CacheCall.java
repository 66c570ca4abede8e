package io.filbert.server.structure.cache;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.structure.cache.CacheStructure.need;

import io.filbert.map.Condition;
import io.filbert.protocol.MessageType;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Request;
import java.util.List;

/**
 * The calls on one key of a cache, as a table. Each has the frames name and key, and then its {@link Part}s in their order.
 * A write that a client sends has a completion id at the end of its fixed part.
 */
enum CacheCall {
    GET(MessageType.CACHE_GET, Step.READ, Condition.IF_PRESENT, Answer.VALUE, Part.POLICY),
    CONTAINS_KEY(MessageType.CACHE_CONTAINS_KEY, Step.NONE, Condition.ALWAYS, Answer.PRESENCE),
    /** Its fixed part begins with whether the old value is wanted. */
    PUT(MessageType.CACHE_PUT, Step.STORE, Condition.ALWAYS, Answer.VALUE, Part.VALUE, Part.POLICY),
    PUT_IF_ABSENT(
            MessageType.CACHE_PUT_IF_ABSENT, Step.STORE, Condition.IF_ABSENT, Answer.SUCCESS, Part.VALUE, Part.POLICY),
    REPLACE(
            MessageType.CACHE_REPLACE,
            Step.STORE,
            Condition.IF_PRESENT,
            Answer.SERIALIZED_SUCCESS,
            Part.EXPECTED,
            Part.VALUE,
            Part.POLICY),
    GET_AND_REPLACE(
            MessageType.CACHE_GET_AND_REPLACE, Step.STORE, Condition.IF_PRESENT, Answer.VALUE, Part.VALUE, Part.POLICY),
    REMOVE(MessageType.CACHE_REMOVE, Step.REMOVE, Condition.ALWAYS, Answer.REMOVAL, Part.EXPECTED),
    GET_AND_REMOVE(MessageType.CACHE_GET_AND_REMOVE, Step.REMOVE, Condition.ALWAYS, Answer.VALUE),
    /** Its value is the processor, and the list of arguments follows. */
    INVOKE(MessageType.CACHE_ENTRY_PROCESSOR, Step.NONE, Condition.ALWAYS, Answer.RESULT, Part.VALUE),
    /** One key of a {@code loadAll}. Its fixed part says whether it replaces an entry. */
    LOAD(MessageType.PARTITION_CACHE_LOAD, Step.NONE, Condition.ALWAYS, Answer.PRESENCE),
    /** One key of a {@code setExpiryPolicy}. */
    SET_EXPIRY(
            MessageType.PARTITION_CACHE_SET_EXPIRY,
            Step.GIVE_POLICY,
            Condition.IF_PRESENT,
            Answer.PRESENCE,
            Part.POLICY);

    /** What is done to an entry. */
    enum Step {
        NONE,
        READ,
        STORE,
        /** Stores what the loader has given, which so does not go to the writer. */
        FILL,
        REMOVE,
        GIVE_POLICY;

        boolean asksPolicy() {
            return this != NONE && this != REMOVE;
        }
    }

    /** What a request can bring. Only the value is never null. */
    enum Part {
        EXPECTED,
        VALUE,
        POLICY
    }

    /** What the response carries. */
    enum Answer {
        /** The value that the key had before the call, or has been loaded with. */
        VALUE,
        PRESENCE,
        SUCCESS,
        SERIALIZED_SUCCESS,
        /** Whether it has removed an entry that was there. */
        REMOVAL,
        RESULT
    }

    final MessageType type;
    final Answer answer;
    final boolean takesExpected;
    final boolean takesValue;
    final boolean takesPolicy;

    private final Step step;
    private final Condition condition;

    CacheCall(MessageType type, Step step, Condition condition, Answer answer, Part... parts) {
        this.type = type;
        this.step = step;
        this.condition = condition;
        this.answer = answer;
        takesExpected = List.of(parts).contains(Part.EXPECTED);
        takesValue = List.of(parts).contains(Part.VALUE);
        takesPolicy = List.of(parts).contains(Part.POLICY);
    }

    boolean onlyReads() {
        return this == GET || this == CONTAINS_KEY;
    }

    /** The step of a call that has no expected value. */
    Step stepFor(boolean present) {
        return condition == Condition.ALWAYS || present == (condition == Condition.IF_PRESENT) ? step : Step.NONE;
    }

    /** That of one which has, for a key with an entry. A comparison that fails has read the entry. */
    Step stepIf(boolean equal) {
        return equal ? step : Step.READ;
    }

    /** The permissions that Hazelcast asks for. */
    Need permission() {
        return switch (this) {
            case GET, CONTAINS_KEY -> need(Action.READ);
            case PUT, PUT_IF_ABSENT, REPLACE -> need(Action.PUT);
            case GET_AND_REPLACE -> need(Action.READ, Action.PUT);
            case REMOVE -> need(Action.REMOVE);
            case GET_AND_REMOVE -> need(Action.READ, Action.REMOVE);
            case INVOKE -> need(Action.READ, Action.PUT, Action.REMOVE);
            case LOAD, SET_EXPIRY -> Need.NOTHING;
        };
    }

    int completionId(Request request) {
        return onlyReads() || type.isInternal()
                ? CacheListeners.NO_COMPLETION
                : request.message.fixedInt(this == PUT ? 1 : 0);
    }

    /** Whether its caller learns something of the entry, so that it counts as a hit or a miss. */
    boolean looksUp(Request request, boolean hasExpected) {
        return switch (this) {
            case CONTAINS_KEY, LOAD, SET_EXPIRY -> false;
            case PUT -> request.message.fixedByte(0) != 0;
            case REMOVE -> hasExpected;
            default -> true;
        };
    }
}
