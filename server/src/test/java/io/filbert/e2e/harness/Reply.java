package io.filbert.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.e2e.harness.Wire.Frame;
import java.util.List;

/** A response as read from a socket. */
public record Reply(List<Frame> frames) {
    public static final int NO_ERROR = -1;
    public static final int ILLEGAL_ARGUMENT = 23;
    public static final int UNSUPPORTED_OPERATION = 61;
    public static final int NATIVE_OUT_OF_MEMORY = 74;

    // An error is: first frame, begin list, begin holder, code, class name, message, ...
    private static final int ERROR_CODE_FRAME = 3;
    private static final int ERROR_MESSAGE_FRAME = 5;
    private static final int FIXED_OFFSET = 13;

    public long correlationId() {
        return frames.get(0).content().getLong(4);
    }

    public int errorCode() {
        boolean isError = frames.get(0).content().getInt(0) == 0;
        return isError ? frames.get(ERROR_CODE_FRAME).content().getInt(0) : NO_ERROR;
    }

    public Reply requireSuccess() {
        if (errorCode() != NO_ERROR) {
            String message = new String(frames.get(ERROR_MESSAGE_FRAME).bytes(), UTF_8);
            throw new AssertionError("error " + errorCode() + ": " + message);
        }
        return this;
    }

    /** The first fixed-size parameter, if it is a byte or a boolean. */
    public byte firstByte() {
        return requireSuccess().frames.get(0).content().get(FIXED_OFFSET);
    }

    public int firstInt() {
        return requireSuccess().frames.get(0).content().getInt(FIXED_OFFSET);
    }

    /** The serialized value that answers a get, or null. */
    public byte[] value() {
        Frame frame = requireSuccess().frames.get(1);
        return (frame.flags() & Wire.NULL) != 0 ? null : frame.bytes();
    }
}
