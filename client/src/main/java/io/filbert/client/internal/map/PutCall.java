package io.filbert.client.internal.map;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.protocol.MessageType;

/** The calls that store a value for a lifetime. Each has a second message type for when a max-idle is given. */
enum PutCall {
    PUT(MessageType.MAP_PUT, MessageType.MAP_PUT_WITH_MAX_IDLE),
    PUT_IF_ABSENT(MessageType.MAP_PUT_IF_ABSENT, MessageType.MAP_PUT_IF_ABSENT_WITH_MAX_IDLE),
    PUT_TRANSIENT(MessageType.MAP_PUT_TRANSIENT, MessageType.MAP_PUT_TRANSIENT_WITH_MAX_IDLE),
    SET(MessageType.MAP_SET, MessageType.MAP_SET_WITH_MAX_IDLE);

    private final MessageType plain;
    private final MessageType withMaxIdle;

    PutCall(MessageType plain, MessageType withMaxIdle) {
        this.plain = plain;
        this.withMaxIdle = withMaxIdle;
    }

    /** A negative time stands for the map's setting. */
    Call of(ObjectCalls calls, byte[] key, byte[] value, long ttlMillis, long maxIdleMillis) {
        return maxIdleMillis < 0
                ? calls.onEntry(plain, key, value, ObjectCalls.thread(), ttlMillis)
                : calls.onEntry(withMaxIdle, key, value, ObjectCalls.thread(), ttlMillis, maxIdleMillis);
    }
}
