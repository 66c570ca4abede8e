package io.filbert.server.structure.collection;

import io.filbert.catalog.ObjectType;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.BlockType.NumberKey;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.structure.shared.AddedBlock;
import io.filbert.server.structure.shared.BlockSettings;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The block of a list or a set. A queue's has its bound too. */
public final class CollectionBlock {
    public static final NumberKey MAX_SIZE =
            new NumberKey("max-size", 0, size -> size >= 0, "write the most items, or 0 for no bound");

    public static final Set<Action> ACTIONS = Set.of(Action.ADD, Action.REMOVE, Action.READ, Action.LISTEN);

    public static final BlockType KEYS = new BlockType(
            List.of(MAX_SIZE),
            Map.of("item-listeners", "remove it, and listen from a client", "user-code-namespace", "remove it"),
            Map.of("merge-policy", "a merge keeps the items of both sides"));

    private CollectionBlock() {}

    public static int capacityOf(BlockSettings settings) {
        int maxSize = settings.block().get(MAX_SIZE);
        return maxSize == 0 ? Integer.MAX_VALUE : maxSize;
    }

    /** Reads the backups and the bound, with which the fixed part of an {@code add...Config} call begins. */
    public static AddedBlock begin(Session session, Request request, ObjectType type, String method) {
        MessageReader in = request.message;
        return new AddedBlock(session, request, type, method)
                .backups(in.fixedInt(0), in.fixedInt(4))
                // The Java client says "no bound" with the largest number.
                .number(MAX_SIZE, in.fixedInt(8) == Integer.MAX_VALUE ? 0 : in.fixedInt(8))
                .refuseNextList("item listeners on the member")
                .nextRule();
    }

    /**
     * <pre>
     * | backups: 4 | async backups: 4 | max size: 4 | statistics: 1 | ...
     * | name | [listeners] | [rule] | merge policy | [namespace] |
     * </pre>
     */
    public static Operation adding(MessageType message, ObjectType type, String method) {
        return Operation.onConnection(
                message,
                Operation.Access.NONE,
                Need.CONFIG,
                (session, request) -> begin(session, request, type, method)
                        .ignoreNext()
                        .refuseNext("a user code namespace")
                        .submit(request.message.fixedByte(12) != 0));
    }
}
