package io.filbert.server.request;

import io.filbert.map.Condition;
import io.filbert.protocol.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * The IMap calls on one key, as a table. Each has the frames name, key, the expected value if it compares, and the new
 * value if it stores. Its fixed part is a thread id, then any time-out, or time-to-live and max-idle.
 */
@SuppressWarnings("EnumOrdinal") // Every request looks its type up several times.
enum KeyCall {
    GET(MessageType.MAP_GET, Action.READ, Condition.ALWAYS, Answer.VALUE, 0),
    CONTAINS_KEY(MessageType.MAP_CONTAINS_KEY, Action.READ, Condition.ALWAYS, Answer.SUCCESS, 0),
    GET_ENTRY_VIEW(MessageType.MAP_GET_ENTRY_VIEW, Action.READ, Condition.ALWAYS, Answer.ENTRY_VIEW, 0),
    /** Its fixed part has no thread id. */
    SET_TTL(MessageType.MAP_SET_TTL, Action.SET_TTL, Condition.ALWAYS, Answer.SUCCESS, 1),

    SET(MessageType.MAP_SET, Action.STORE, Condition.ALWAYS, Answer.NOTHING, 1),
    SET_IDLE(MessageType.MAP_SET_WITH_MAX_IDLE, Action.STORE, Condition.ALWAYS, Answer.NULL, 2),
    PUT(MessageType.MAP_PUT, Action.STORE, Condition.ALWAYS, Answer.VALUE, 1),
    PUT_IDLE(MessageType.MAP_PUT_WITH_MAX_IDLE, Action.STORE, Condition.ALWAYS, Answer.VALUE, 2),
    TRANSIENT(MessageType.MAP_PUT_TRANSIENT, Action.STORE, Condition.ALWAYS, Answer.NOTHING, 1),
    TRANSIENT_IDLE(MessageType.MAP_PUT_TRANSIENT_WITH_MAX_IDLE, Action.STORE, Condition.ALWAYS, Answer.NULL, 2),
    TRY_PUT(MessageType.MAP_TRY_PUT, Action.STORE, Condition.ALWAYS, Answer.SUCCESS, 0),
    PUT_IF_ABSENT(MessageType.MAP_PUT_IF_ABSENT, Action.STORE, Condition.IF_ABSENT, Answer.VALUE, 1),
    PUT_IF_ABSENT_IDLE(MessageType.MAP_PUT_IF_ABSENT_WITH_MAX_IDLE, Action.STORE, Condition.IF_ABSENT, Answer.VALUE, 2),
    REPLACE(MessageType.MAP_REPLACE, Action.STORE, Condition.IF_PRESENT, Answer.VALUE, 0),
    REPLACE_IF_SAME(MessageType.MAP_REPLACE_IF_SAME, Action.STORE, Condition.IF_EQUAL, Answer.SUCCESS, 0),

    REMOVE(MessageType.MAP_REMOVE, Action.REMOVE, Condition.ALWAYS, Answer.VALUE, 0),
    REMOVE_IF_SAME(MessageType.MAP_REMOVE_IF_SAME, Action.REMOVE, Condition.IF_EQUAL, Answer.SUCCESS, 0),
    DELETE(MessageType.MAP_DELETE, Action.REMOVE, Condition.ALWAYS, Answer.SUCCESS, 0),
    TRY_REMOVE(MessageType.MAP_TRY_REMOVE, Action.REMOVE, Condition.ALWAYS, Answer.SUCCESS, 0),
    EVICT(MessageType.MAP_EVICT, Action.REMOVE, Condition.ALWAYS, Answer.SUCCESS, 0),

    // These have the processor before the key; see ProcessorCalls.
    EXECUTE(MessageType.MAP_EXECUTE_ON_KEY, Action.PROCESS, Condition.ALWAYS, Answer.VALUE, 0),
    SUBMIT(MessageType.MAP_SUBMIT_TO_KEY, Action.PROCESS, Condition.ALWAYS, Answer.VALUE, 0),
    PROCESS(MessageType.PARTITION_PROCESS, Action.PROCESS, Condition.ALWAYS, Answer.VALUE, 0),

    // These have fixed parts of their own; see LockCalls and LockPoll.
    LOCK(MessageType.MAP_LOCK, Action.CHANGE_LOCK, Condition.ALWAYS, Answer.NOTHING, 0),
    TRY_LOCK(MessageType.MAP_TRY_LOCK, Action.CHANGE_LOCK, Condition.ALWAYS, Answer.SUCCESS, 0),
    UNLOCK(MessageType.MAP_UNLOCK, Action.CHANGE_LOCK, Condition.ALWAYS, Answer.NOTHING, 0),
    FORCE_UNLOCK(MessageType.MAP_FORCE_UNLOCK, Action.CHANGE_LOCK, Condition.ALWAYS, Answer.NOTHING, 0),
    IS_LOCKED(MessageType.MAP_IS_LOCKED, Action.READ_LOCK, Condition.ALWAYS, Answer.SUCCESS, 0),
    AWAIT_LOCK(MessageType.PARTITION_AWAIT_LOCK, Action.READ_LOCK, Condition.ALWAYS, Answer.NOTHING, 0);

    static final int ABSENT = -1;

    enum Action {
        READ,
        READ_LOCK,
        CHANGE_LOCK,
        STORE,
        SET_TTL,
        REMOVE,
        PROCESS
    }

    /** What the response carries. */
    enum Answer {
        NOTHING,
        NULL,
        /** Whether the key was found, or the write applied. */
        SUCCESS,
        /** The value that the key had before the call. */
        VALUE,
        ENTRY_VIEW
    }

    private static final @Nullable KeyCall[] BY_TYPE = new KeyCall[MessageType.values().length];

    static {
        for (KeyCall call : values()) {
            BY_TYPE[call.type.ordinal()] = call;
        }
    }

    final MessageType type;
    final Action action;
    final Condition condition;
    final Answer answer;

    /** How many of time-to-live and max-idle the request carries. */
    final int expiryParameters;

    // Where the fixed part has these, or ABSENT. Reads have a thread id too, but no use for it.
    final int threadPosition;
    final int timeoutPosition;

    KeyCall(MessageType type, Action action, Condition condition, Answer answer, int expiryParameters) {
        this.type = type;
        this.action = action;
        this.condition = condition;
        this.answer = answer;
        this.expiryParameters = expiryParameters;
        threadPosition = switch (type) {
            case MAP_SET_TTL, MAP_FORCE_UNLOCK, MAP_IS_LOCKED -> ABSENT;
            default -> action == Action.READ ? ABSENT : 0;
        };
        timeoutPosition = switch (type) {
            case MAP_TRY_PUT, MAP_TRY_REMOVE, PARTITION_AWAIT_LOCK -> Long.BYTES;
            case MAP_TRY_LOCK -> 2 * Long.BYTES;
            default -> ABSENT;
        };
    }

    static @Nullable KeyCall of(MessageType type) {
        return BY_TYPE[type.ordinal()];
    }

    boolean isWrite() {
        return action != Action.READ && action != Action.READ_LOCK;
    }

    /** Whether it must not overtake a call of its thread that waits for the same key. */
    boolean staysInLine() {
        return isWrite() && this != FORCE_UNLOCK;
    }

    /** Whether it waits for an entry processor that works on its key. */
    boolean waitsForProcessors() {
        return staysInLine() && this != UNLOCK;
    }

    int expiryPosition() {
        return this == SET_TTL ? 0 : Long.BYTES;
    }
}
