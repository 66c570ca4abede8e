package io.filbert.cluster.replication;

import static java.util.Objects.requireNonNull;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.wire.PeerMessage;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A learner's side of a {@link CopySender}, for one epoch. Guarded by the partition's lock. */
final class CopyReceiver {
    private final Partition partition;
    private final ClusterMember owner;

    /** Arrived while the store was short of room or reading from a disk. The sender's window bounds it. */
    private final Deque<Piece> backlog = new ArrayDeque<>();

    /** Null unless the partition had leftovers when the copy was offered. */
    private Replicas.@Nullable Comparison comparison;

    private boolean accepted;
    private boolean failed;
    private boolean noRoom;
    private boolean closed;
    private long reservedBytes;
    private long received;
    private long applied;
    private long synced = -1;

    /** The offset for which a sync has last been awaited. */
    private long syncing = -1;

    /** A note or effects, and the offset that follows them. */
    private record Piece(boolean isNote, ByteBuffer bytes, long end) {}

    CopyReceiver(Partition partition, ClusterMember owner) {
        this.partition = partition;
        this.owner = owner;
    }

    void onOffer(long sent, long expectedBytes, boolean wantsSync) {
        if (!accepted && !failed) {
            accept(expectedBytes);
        }
        if (sent > received) {
            fail(false);
        }
        if (wantsSync && syncing < applied) {
            long upTo = applied;
            syncing = upTo;
            partition.whenSynced(() -> {
                synced = Math.max(synced, upTo);
                if (!closed) {
                    answer();
                }
            });
        }
        retry();
    }

    private void accept(long expectedBytes) {
        Context context = partition.context;
        reservedBytes = expectedBytes;
        if (partition.leftovers) {
            comparison = context.store.compareAsLearner(partition.id, context.settings.chunkBytes());
            // Leftovers are either kept, or erased before what replaces them comes.
            reservedBytes = Math.max(0, expectedBytes - context.store.bytes(partition.id, 0, Replicas.ALL));
        }
        long allReserved = partition.data.reservedBytes.addAndGet(reservedBytes);
        accepted = true;
        if (reservedBytes > 0 && allReserved > context.store.freeBytes()) {
            fail(true);
        }
    }

    void onData(long offset, boolean isNote, ByteBuffer bytes) {
        if (failed || offset < received) {
            return;
        }
        if (offset > received) {
            fail(false);
        } else {
            received += bytes.remaining() + 1L;
            if (!isNote && backlog.isEmpty() && store(bytes.duplicate(), received)) {
                answer();
                return;
            }
            if (!failed) {
                backlog.add(new Piece(isNote, ByteBuffer.wrap(PeerMessage.copyOf(bytes)), received));
            }
            if (isNote && backlog.size() == 1) {
                workOffBacklog();
            }
        }
        answer();
    }

    void retry() {
        workOffBacklog();
        if (accepted) {
            answer();
        }
    }

    private void workOffBacklog() {
        while (!backlog.isEmpty()) {
            Piece piece = backlog.removeFirst();
            if (!(piece.isNote ? compare(piece) : store(piece.bytes.duplicate(), piece.end))) {
                if (!failed) {
                    backlog.addFirst(piece);
                }
                return;
            }
        }
    }

    /** Puts the effects that a note calls for in its place. */
    private boolean compare(Piece note) {
        Replicas.Step step = requireNonNull(comparison).step(note.bytes.duplicate());
        Replicas.Chunk effects = step.effects();
        if (effects.isPending()) {
            return false;
        }
        if (step.passedOverDamage()) {
            // An entry that cannot be read now might be stale and readable later. The next copy starts from nothing.
            partition.context.store.drop(partition.id, Replicas.ALL);
            fail(false);
            return false;
        }
        if (step.note().length > 0) {
            PeerMessage reply = partition.message(PeerMessage.COPY_REPLY).put(note.end, 0, 0);
            partition.data.copies.send(reply, owner, step.note(), step.note().length);
        }
        backlog.addFirst(new Piece(false, ByteBuffer.wrap(effects.effects(), 0, effects.length()), note.end));
        return true;
    }

    private boolean store(ByteBuffer effects, long end) {
        Replicas.Result result =
                effects.hasRemaining() ? partition.context.store.apply(partition.id, effects) : Replicas.Result.APPLIED;
        if (result == Replicas.Result.APPLIED) {
            unreserve(Math.min(end - applied - 1, reservedBytes));
            applied = end;

        } else if (result == Replicas.Result.FULL) {
            fail(true);
        }
        return result == Replicas.Result.APPLIED;
    }

    private void answer() {
        PeerMessage answer = failed
                ? partition.message(PeerMessage.COPY_FAILED).put(noRoom ? 1 : 0, 0, 0)
                : partition
                        .message(PeerMessage.COPY_ACK)
                        .put(applied, partition.disk == null ? applied : synced, comparison == null ? 0 : 1);
        partition.data.copies.send(answer, owner);
    }

    private void fail(boolean forLackOfRoom) {
        if (forLackOfRoom && partition.disk != null) {
            // Leftovers only save time, so they make way for the next try.
            partition.context.post(partition.data::dropLeftovers);
        }
        failed = true;
        noRoom |= forLackOfRoom;
        close();
    }

    private void unreserve(long bytes) {
        reservedBytes -= bytes;
        partition.data.reservedBytes.addAndGet(-bytes);
    }

    void close() {
        closed = true;
        backlog.clear();
        unreserve(reservedBytes);
    }
}
