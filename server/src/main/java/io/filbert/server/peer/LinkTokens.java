package io.filbert.server.peer;

import io.filbert.server.config.Secret;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The tokens that open links, so that reaching the client port is not enough to pose as a member. A process gives one,
 * through JGroups, to each process that asks. It is a hash of a secret and the asker's id, and so needs no record.
 * Thread-safe.
 */
public final class LinkTokens {
    private static final int MAX_HELD = 1024;

    private final UUID self;
    private final Consumer<UUID> request;
    private final UUID secret = UUID.randomUUID();
    private final Map<UUID, UUID> held = new Recent<>(MAX_HELD);

    LinkTokens(UUID self, Consumer<UUID> request) {
        this.self = self;
        this.request = request;
    }

    UUID self() {
        return self;
    }

    /** The token that the node must show here. */
    UUID issuedTo(UUID node) {
        ByteBuffer input = ByteBuffer.allocate(4 * Long.BYTES)
                .putLong(secret.getMostSignificantBits())
                .putLong(secret.getLeastSignificantBits())
                .putLong(node.getMostSignificantBits())
                .putLong(node.getLeastSignificantBits());
        ByteBuffer hash = ByteBuffer.wrap(Secret.sha256().digest(input.array()));
        return new UUID(hash.getLong(), hash.getLong());
    }

    /** The token to show to the node, or null if it has given none yet. */
    synchronized @Nullable UUID issuedBy(UUID node) {
        return held.get(node);
    }

    /** Asks the node for a token. It may start a thread, so it is not for workers. */
    void request(UUID node) {
        request.accept(node);
    }

    synchronized void onIssued(UUID node, UUID token) {
        held.put(node, token);
    }
}
