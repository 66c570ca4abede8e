package io.filbert.cluster.replication;

import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.wire.PeerMessage;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/** A learner's side of a {@link CopySender}, for one epoch. Guarded by the partition's lock. */
final class CopyReceiver {
    private final Partition partition;
    private final ClusterMember owner;

    /** Arrived while the store was short of room. The sender's window bounds it. */
    private final Deque<byte[]> backlog = new ArrayDeque<>();

    private boolean accepted;
    private boolean failed;
    private boolean noRoom;
    private long reservedBytes;
    private long received;
    private long applied;

    CopyReceiver(Partition partition, ClusterMember owner) {
        this.partition = partition;
        this.owner = owner;
    }

    void onOffer(long sent, long expectedBytes) {
        if (!accepted && !failed) {
            reservedBytes = expectedBytes;
            long allReserved = partition.data.reservedBytes.addAndGet(expectedBytes);
            accepted = true;
            if (expectedBytes > 0 && allReserved > partition.context.store.freeBytes()) {
                fail(true);
            }
        }
        if (sent > received) {
            fail(false);
        }
        retry();
    }

    void onData(long offset, ByteBuffer effects) {
        if (failed || offset < received) {
            return;
        }
        if (offset > received) {
            fail(false);
        } else {
            received += effects.remaining() + 1L;
            if ((!backlog.isEmpty() || !store(effects.duplicate())) && !failed) {
                backlog.add(PeerMessage.copyOf(effects));
            }
        }
        answer();
    }

    void retry() {
        while (!backlog.isEmpty() && store(ByteBuffer.wrap(backlog.getFirst()))) {
            backlog.removeFirst();
        }
        if (accepted) {
            answer();
        }
    }

    private boolean store(ByteBuffer effects) {
        int length = effects.remaining();
        Replicas.Result result =
                length == 0 ? Replicas.Result.APPLIED : partition.context.store.apply(partition.id, effects);
        if (result == Replicas.Result.APPLIED) {
            applied += length + 1L;
            unreserve(Math.min(length, reservedBytes));
        } else if (result == Replicas.Result.FULL) {
            fail(true);
        }
        return result == Replicas.Result.APPLIED;
    }

    private void answer() {
        if (failed) {
            partition.message(PeerMessage.COPY_FAILED).put(noRoom ? 1 : 0, 0, 0).send(owner);
        } else {
            partition.message(PeerMessage.COPY_ACK).put(applied, 0, 0).send(owner);
        }
    }

    private void fail(boolean forLackOfRoom) {
        failed = true;
        noRoom |= forLackOfRoom;
        close();
    }

    private void unreserve(long bytes) {
        reservedBytes -= bytes;
        partition.data.reservedBytes.addAndGet(-bytes);
    }

    void close() {
        backlog.clear();
        unreserve(reservedBytes);
    }
}
