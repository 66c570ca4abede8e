package io.filbert.server.structure.map;

import io.filbert.map.Condition;
import io.filbert.map.Write;
import io.filbert.map.lock.Holder;
import io.filbert.protocol.MessageType;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Request;

/**
 * The IMap calls that read or write one key, as a table. Each has the frames name, key, the expected value if it compares,
 * and the new value if it stores. Its fixed part is a thread id, then any time-out, or time-to-live and max-idle.
 */
enum KeyCall {
    GET(MessageType.MAP_GET, Does.READ, Condition.ALWAYS, Answer.VALUE, 0),
    CONTAINS_KEY(MessageType.MAP_CONTAINS_KEY, Does.READ, Condition.ALWAYS, Answer.SUCCESS, 0),
    GET_ENTRY_VIEW(MessageType.MAP_GET_ENTRY_VIEW, Does.READ, Condition.ALWAYS, Answer.ENTRY_VIEW, 0),
    /** Its fixed part has no thread id. */
    SET_TTL(MessageType.MAP_SET_TTL, Does.SET_TTL, Condition.ALWAYS, Answer.SUCCESS, 1),
    SET(MessageType.MAP_SET, Does.STORE, Condition.ALWAYS, Answer.NOTHING, 1),
    SET_IDLE(MessageType.MAP_SET_WITH_MAX_IDLE, Does.STORE, Condition.ALWAYS, Answer.NULL, 2),
    PUT(MessageType.MAP_PUT, Does.STORE, Condition.ALWAYS, Answer.VALUE, 1),
    PUT_IDLE(MessageType.MAP_PUT_WITH_MAX_IDLE, Does.STORE, Condition.ALWAYS, Answer.VALUE, 2),
    TRANSIENT(MessageType.MAP_PUT_TRANSIENT, Does.STORE, Condition.ALWAYS, Answer.NOTHING, 1),
    TRANSIENT_IDLE(MessageType.MAP_PUT_TRANSIENT_WITH_MAX_IDLE, Does.STORE, Condition.ALWAYS, Answer.NULL, 2),
    TRY_PUT(MessageType.MAP_TRY_PUT, Does.STORE, Condition.ALWAYS, Answer.SUCCESS, 0),
    PUT_IF_ABSENT(MessageType.MAP_PUT_IF_ABSENT, Does.STORE, Condition.IF_ABSENT, Answer.VALUE, 1),
    PUT_IF_ABSENT_IDLE(MessageType.MAP_PUT_IF_ABSENT_WITH_MAX_IDLE, Does.STORE, Condition.IF_ABSENT, Answer.VALUE, 2),
    REPLACE(MessageType.MAP_REPLACE, Does.STORE, Condition.IF_PRESENT, Answer.VALUE, 0),
    REPLACE_IF_SAME(MessageType.MAP_REPLACE_IF_SAME, Does.STORE, Condition.IF_EQUAL, Answer.SUCCESS, 0),
    REMOVE(MessageType.MAP_REMOVE, Does.REMOVE, Condition.ALWAYS, Answer.VALUE, 0),
    REMOVE_IF_SAME(MessageType.MAP_REMOVE_IF_SAME, Does.REMOVE, Condition.IF_EQUAL, Answer.SUCCESS, 0),
    DELETE(MessageType.MAP_DELETE, Does.REMOVE, Condition.ALWAYS, Answer.SUCCESS, 0),
    TRY_REMOVE(MessageType.MAP_TRY_REMOVE, Does.REMOVE, Condition.ALWAYS, Answer.SUCCESS, 0),
    EVICT(MessageType.MAP_EVICT, Does.REMOVE, Condition.ALWAYS, Answer.SUCCESS, 0),
    IMPORT_ADD(MessageType.IMPORT_ADD, Does.STORE, Condition.IF_ABSENT, Answer.SUCCESS, 2),
    IMPORT_REPLACE(MessageType.IMPORT_REPLACE, Does.STORE, Condition.IF_EQUAL, Answer.SUCCESS, 2),
    IMPORT_REMOVE(MessageType.IMPORT_REMOVE, Does.REMOVE, Condition.IF_EQUAL, Answer.SUCCESS, 0);

    /** What it does to the key, and the permission that it needs for that. */
    enum Does {
        READ(Action.READ),
        STORE(Action.PUT),
        SET_TTL(Action.REMOVE),
        REMOVE(Action.REMOVE);

        final Action permission;

        Does(Action permission) {
            this.permission = permission;
        }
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

    final MessageType type;
    final Does does;
    final Condition condition;
    final Answer answer;

    /** An import's writes compare bytes whatever the map's format, and give up on a key that is locked. */
    final boolean isImport;

    /** How many of time-to-live and max-idle the request carries. */
    private final int lifetimes;

    KeyCall(MessageType type, Does does, Condition condition, Answer answer, int lifetimes) {
        this.type = type;
        this.does = does;
        this.condition = condition;
        this.answer = answer;
        this.lifetimes = lifetimes;
        isImport = !type.isStandard();
    }

    /** Whether a write asks the database for a key that has no entry. All that follows is as in Hazelcast. */
    boolean loads() {
        return !isImport
                && (condition != Condition.ALWAYS
                        || answer == Answer.VALUE
                        || this == TRY_PUT
                        || this == TRY_REMOVE
                        || this == SET_TTL);
    }

    /** Whether a write is shown to the map's interceptors. What an import copies, the source has shown to its own. */
    boolean meetsInterceptors() {
        return !isImport && does != Does.SET_TTL;
    }

    /** Whether listeners hear of that load. */
    boolean announcesLoad() {
        return does == Does.SET_TTL || (does == Does.STORE && condition != Condition.ALWAYS);
    }

    /** Whether a write changes the map alone. What an import copies, the source has stored. */
    boolean passesStore() {
        return isImport || this == TRANSIENT || this == TRANSIENT_IDLE || this == EVICT;
    }

    void decode(Request request) {
        request.onlyKey();
        if (condition == Condition.IF_EQUAL) {
            request.nextValue(request.expected);
        }
        if (does == Does.STORE) {
            request.nextValue(request.value);
        }
        request.thread = this == SET_TTL ? Holder.ANY_THREAD : request.message.fixedLong(0);
        if (this == TRY_PUT || this == TRY_REMOVE || isImport) {
            request.timeoutMillis = isImport ? 0 : request.message.fixedLong(Long.BYTES);
        }
    }

    /** The time-to-live for index 0, and the max-idle for 1. */
    long lifetime(Request request, int index) {
        return index < lifetimes
                ? request.message.fixedLong(((this == SET_TTL ? 0 : 1) + index) * Long.BYTES)
                : Write.MAP_DEFAULT;
    }
}
