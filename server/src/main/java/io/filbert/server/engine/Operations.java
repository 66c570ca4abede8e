package io.filbert.server.engine;

import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import java.util.Arrays;
import java.util.List;

/** The one table of what a member serves. A message type that has no row is refused by name. Immutable. */
@SuppressWarnings("EnumOrdinal") // Every request looks its type up here.
public final class Operations {
    private static final Operation UNSUPPORTED =
            Operation.onConnection(MessageType.UNKNOWN, Operation.Access.NONE, Need.NOTHING, (session, request) -> {
                throw RequestException.unsupported(MessageType.describe(request.message.type()));
            });

    private final Operation[] byType = new Operation[MessageType.values().length];

    Operations(List<Operation> rows) {
        Arrays.fill(byType, UNSUPPORTED);
        for (Operation row : rows) {
            if (byType[row.type.ordinal()] != UNSUPPORTED) {
                throw new IllegalArgumentException("There are two operations for " + row.type.label());
            }
            byType[row.type.ordinal()] = row;
        }
    }

    public Operation of(MessageType type) {
        return byType[type.ordinal()];
    }

    /** Clients cannot send the messages that members send each other. */
    Operation forClient(MessageType type) {
        return type.isInternal() ? UNSUPPORTED : of(type);
    }
}
