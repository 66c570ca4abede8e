package io.filbert.client.internal.net;

import io.filbert.client.FilbertException;
import io.filbert.client.NativeOutOfMemoryException;
import io.filbert.client.PermissionDeniedException;
import io.filbert.client.serialization.SerializationException;
import io.filbert.protocol.MessageReader;
import java.util.Set;

/** An error that a member has sent. */
record RemoteError(int code, String className, String text) {
    private static final int MAX_TEXT_BYTES = 1 << 20;

    /** The member says that it has not executed the call, and that it is worth sending again. */
    private static final Set<Integer> NOT_EXECUTED = Set.of(8, 39, 46, 47, 53, 62, 82, 90);

    /** The member has lost track of the call on its way to the owner or the backups. */
    private static final Set<Integer> IN_DOUBT = Set.of(19, 33, 38, 52, 80);

    static RemoteError read(MessageReader reply) {
        reply.begin();
        reply.begin();
        int code = reply.nextInt();
        return new RemoteError(
                code, reply.nextString(MAX_TEXT_BYTES), reply.skipNull() ? "" : reply.nextString(MAX_TEXT_BYTES));
    }

    boolean isNotExecuted() {
        return NOT_EXECUTED.contains(code);
    }

    boolean isInDoubt() {
        return IN_DOUBT.contains(code);
    }

    RuntimeException toException() {
        return switch (code) {
            case 21 -> new SerializationException(text);
            case 23 -> new IllegalArgumentException(text);
            case 26 -> new IllegalMonitorStateException(text);
            case 27 -> new IllegalStateException(text);
            case 29 -> new IndexOutOfBoundsException(text);
            case 61 -> new UnsupportedOperationException(text);
            case 64 -> new PermissionDeniedException(text);
            case 74 -> new NativeOutOfMemoryException(text);
            case 85 -> new SessionExpiredException(text);
            default -> new FilbertException(toString());
        };
    }

    @Override
    public String toString() {
        return className.substring(className.lastIndexOf('.') + 1) + ": " + text;
    }
}
