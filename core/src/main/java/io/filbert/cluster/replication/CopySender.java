package io.filbert.cluster.replication;

import io.filbert.catalog.Replication;
import io.filbert.cluster.port.Context;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.wire.PeerMessage;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Copies a range of one partition's maps to a learner. Chunks of current values and live effects share one ordered
 * stream, so no snapshot is needed. Nothing is kept for resending: a lost message fails the copy. Offsets count bytes,
 * plus one per message. Guarded by the partition's lock.
 */
final class CopySender {
    private static final int CHUNKS_IN_FLIGHT = 4;

    final ClusterMember learner;
    private final Partition partition;
    private final int from;
    private final int to;
    private final long expectedBytes;
    private final StallTimer stall = new StallTimer();
    private final Deque<Long> chunkEnds = new ArrayDeque<>();
    private boolean accepted;
    private long cursor;
    private long sent;
    private long acked;

    CopySender(Partition partition, ClusterMember learner, int from, int to) {
        this.partition = partition;
        this.learner = learner;
        this.from = from;
        this.to = to;
        this.expectedBytes = partition.context.store.bytes(partition.id, from, to);
        offer();
    }

    /** Opens the copy. Repeated, it asks whether everything sent has arrived. */
    private void offer() {
        partition.message(PeerMessage.COPY_OFFER).put(sent, expectedBytes, 0).send(learner);
    }

    boolean wants(Replication replication) {
        return accepted && replication.isIn(from, to);
    }

    boolean hasWalked() {
        return cursor == Replicas.END && chunkEnds.isEmpty();
    }

    boolean isDrained() {
        return acked == sent;
    }

    void send(byte[] effects, int length) {
        partition.message(PeerMessage.COPY_DATA).put(sent, 0, 0).send(learner, effects, length);
        sent += length + 1L;
        partition.data.window.charge(length + 1L);
        partition.data.window.setAside(length + 1L);
    }

    void onAck(long offset) {
        accepted = true;
        if (offset > acked) {
            release(offset - acked);
            acked = offset;
        }
        while (!chunkEnds.isEmpty() && chunkEnds.getFirst() <= acked) {
            chunkEnds.removeFirst();
        }
        pump();
    }

    private void pump() {
        Context context = partition.context;
        while (accepted && cursor != Replicas.END && chunkEnds.size() < CHUNKS_IN_FLIGHT) {
            if (partition.data.window.isFull()) {
                partition.data.window.await();
                return;
            }
            Replicas.Chunk chunk = context.store.copy(partition.id, cursor, from, to, context.settings.chunkBytes());
            if (chunk.isPending()) {
                return;
            }
            cursor = chunk.nextCursor();
            if (chunk.length() > 0 || cursor != Replicas.END) {
                send(chunk.effects(), chunk.length());
                chunkEnds.add(sent);
            }
        }
    }

    /** Returns how long the learner has been silent. */
    long tick(long elapsedNanos) {
        pump();
        if (stall.tick(!accepted || sent > acked, acked, elapsedNanos, partition.context.settings)) {
            offer();
        }
        return stall.nanos();
    }

    void close() {
        release(sent - acked);
    }

    private void release(long bytes) {
        partition.data.window.setAside(-bytes);
        partition.data.window.release(bytes);
    }
}
