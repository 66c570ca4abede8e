package io.filbert.cluster.control;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.port.Storage;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.wire.Decoder;
import io.filbert.wire.Encoder;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link Acceptor} and the catalog on the disk, so that a restarted member is bound by what it has said. No
 * promise or confirmation may leave until {@link #isSaved}. Control thread only.
 */
final class StateKeeper {
    private final Context context;
    private final Acceptor acceptor;
    private final CatalogReplica catalog;
    private final Runnable onSaved;
    private long savedChanges;
    private boolean saving;

    /** Those of the last table that was accepted, in any life. */
    private int version;

    private long hashSeed;

    StateKeeper(Context context, Acceptor acceptor, CatalogReplica catalog, Runnable onSaved) {
        this.context = context;
        this.acceptor = acceptor;
        this.catalog = catalog;
        this.onSaved = onSaved;
    }

    /** Takes up an earlier life. Returns null if that never belonged to a cluster. */
    @Nullable
    StoredState restore(byte[] bytes) {
        StoredState state = Decoder.decode(StoredState.class, ByteBuffer.wrap(bytes));
        context.self = context.self.withId(state.id());
        acceptor.restore(state);
        version = state.highestVersion();
        hashSeed = state.hashSeed();
        return version == 0 ? null : state;
    }

    /** If it is not, that is being seen to. */
    boolean isSaved() {
        save();
        return context.ports.storage() == null || savedChanges == acceptor.changes();
    }

    void save() {
        Storage storage = context.ports.storage();
        long changes = acceptor.changes();
        if (storage == null || saving || savedChanges == changes) {
            return;
        }
        saving = true;
        storage.saveState(
                Encoder.encode(StoredState.class, state()),
                () -> context.post(() -> {
                    saving = false;
                    savedChanges = changes;
                    save();
                    onSaved.run();
                }));
    }

    private StoredState state() {
        PartitionTable accepted = acceptor.accepted();
        if (accepted != null) {
            hashSeed = accepted.hashSeed();
        }
        // A first table that was taken back leaves no trace.
        version = acceptor.hasVoted() ? Math.max(version, acceptor.highestVersion()) : version;
        return new StoredState(
                context.self.id(),
                acceptor.promisedTerm(),
                Math.max(version, accepted == null ? 0 : accepted.version()),
                accepted,
                acceptor.quorum(),
                catalog.snapshot(),
                hashSeed);
    }
}
