package io.filbert.server.request;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;

/** The final errors for requests that Filbert does not serve. */
final class Unsupported {
    private Unsupported() {}

    static RequestException errorFor(MessageType type, int typeId) {
        String name = MessageType.describe(typeId);
        return switch (type) {
            // What Hazelcast answers when it lacks the processor's class. Spring Session falls back only on this.
            case MAP_EXECUTE_ON_KEY,
                    MAP_SUBMIT_TO_KEY,
                    MAP_EXECUTE_ON_KEYS,
                    MAP_EXECUTE_ON_ALL_KEYS,
                    MAP_EXECUTE_WITH_PREDICATE ->
                new RequestException(
                        ErrorCode.SERIALIZATION, "Filbert does not support entry processors, used by " + name);
            default -> RequestException.unsupported(name);
        };
    }
}
