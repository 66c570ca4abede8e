package io.filbert.protocol;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A request is refused. The client gets this as an error, and its connection stays open. */
public final class RequestException extends RuntimeException {
    private final ErrorCode code;
    private final String className;
    private final String text;

    public RequestException(ErrorCode code, String text) {
        this(code, code.className, text, null);
    }

    /** For an exception of a user's. A Java client throws the same class, if it has it. */
    public RequestException(String className, String text) {
        this(className, text, null);
    }

    /** Likewise with the exception's cause. */
    public RequestException(String className, String text, @Nullable RequestException cause) {
        this(codeOf(className), className, text, cause);
    }

    private RequestException(ErrorCode code, String className, String text, @Nullable RequestException cause) {
        super(text, cause, false, false);
        this.code = code;
        this.className = className;
        this.text = text;
    }

    public static RequestException malformed(String problem) {
        return new RequestException(ErrorCode.ILLEGAL_ARGUMENT, "Malformed request: " + problem);
    }

    public static RequestException unsupported(String feature) {
        return new RequestException(ErrorCode.UNSUPPORTED, "Filbert does not support " + feature);
    }

    /** Reads an error that a member has written. */
    public static RequestException read(MessageReader reply) {
        reply.begin();
        reply.begin();
        reply.nextInt();
        return new RequestException(reply.nextString(Integer.MAX_VALUE), reply.nextString(Integer.MAX_VALUE));
    }

    public ErrorCode code() {
        return code;
    }

    String className() {
        return className;
    }

    String text() {
        return text;
    }

    private static ErrorCode codeOf(String className) {
        return Arrays.stream(ErrorCode.values())
                .filter(code -> code.className.equals(className))
                .findFirst()
                .orElse(ErrorCode.UNDEFINED);
    }
}
