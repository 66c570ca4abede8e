package io.filbert.cluster.replication;

import io.filbert.catalog.Replication;
import io.filbert.cluster.port.Context;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.wire.PeerMessage;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Copies a range of one partition's maps to a learner. Chunks of current values and live effects share one ordered
 * stream, so no snapshot is needed. Nothing is kept for resending: a lost message fails the copy. Offsets count bytes,
 * plus one per message. Guarded by the partition's lock.
 *
 * <p>If the learner has leftovers, the steps of a {@link Replicas.Comparison} take the place of the chunks, one at a time.
 */
final class CopySender {
    private static final int CHUNKS_IN_FLIGHT = 2;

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
    private long synced = -1;

    /** The offset that the learner has last been asked to sync. */
    private long syncWanted = -1;

    private Replicas.@Nullable Comparison comparison;

    // The learner's reply to the last note, if it has come, and the offset after that note.
    private byte[] reply = PeerMessage.NO_PAYLOAD;
    private long noteEnd;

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
        partition.data.copies.send(
                partition.message(PeerMessage.COPY_OFFER).put(sent, expectedBytes, syncWanted > synced ? 1 : 0),
                learner);
    }

    boolean wants(Replication replication) {
        return accepted && replication.isIn(from, to);
    }

    boolean hasWalked() {
        return cursor == Replicas.END && chunkEnds.isEmpty();
    }

    /** Returns whether the learner has everything for good. It is asked to sync only now, so the copy never waits for a disk. */
    boolean drain() {
        if (acked == sent && synced < sent && syncWanted < sent) {
            syncWanted = sent;
            offer();
        }
        return synced == sent;
    }

    void send(byte[] effects, int length) {
        send(PeerMessage.COPY_DATA, effects, length);
    }

    private void send(byte type, byte[] payload, int length) {
        partition.data.copies.send(partition.message(type).put(sent, 0, 0), learner, payload, length);
        sent += length + 1L;
        partition.data.window.charge(length + 1L);
        partition.data.window.setAside(length + 1L);
    }

    /** It comes before the acknowledgement of its note. */
    void onReply(long offset, ByteBuffer note) {
        if (offset == noteEnd) {
            reply = PeerMessage.copyOf(note);
        }
    }

    void onAck(long offset, long syncedOffset, boolean hasLeftovers) {
        if (!accepted && hasLeftovers) {
            Context context = partition.context;
            comparison = context.store.compareAsOwner(partition.id, from, to, context.settings.chunkBytes());
            // No live effect may pass the first step, however full the window is.
            compare(comparison);
        }
        accepted = true;
        synced = Math.max(synced, syncedOffset);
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
        int maxInFlight = comparison == null ? CHUNKS_IN_FLIGHT : 1;
        while (accepted && cursor != Replicas.END && chunkEnds.size() < maxInFlight) {
            if (partition.data.window.isFull()) {
                partition.data.window.await();
                return;
            }
            if (!(comparison == null ? copy() : compare(comparison))) {
                return;
            }
        }
    }

    /** Like the next, it returns false if it has to wait for a disk. */
    private boolean copy() {
        Context context = partition.context;
        Replicas.Chunk chunk = context.store.copy(partition.id, cursor, from, to, context.settings.chunkBytes());
        if (chunk.isPending()) {
            return false;
        }
        cursor = chunk.nextCursor();
        if (chunk.length() > 0 || cursor != Replicas.END) {
            send(chunk.effects(), chunk.length());
            chunkEnds.add(sent);
        }
        return true;
    }

    private boolean compare(Replicas.Comparison steps) {
        Replicas.Step step = steps.step(ByteBuffer.wrap(reply));
        Replicas.Chunk chunk = step.effects();
        if (chunk.isPending()) {
            return false;
        }
        reply = PeerMessage.NO_PAYLOAD;
        cursor = chunk.nextCursor();
        if (step.note().length > 0) {
            send(PeerMessage.COPY_NOTE, step.note(), step.note().length);
            noteEnd = sent;
        }
        if (chunk.length() > 0) {
            send(chunk.effects(), chunk.length());
        }
        if (sent > acked) {
            chunkEnds.add(sent);
        }
        return true;
    }

    /** Returns how long the learner has been silent. */
    long tick(long elapsedNanos) {
        pump();
        if (stall.tick(
                !accepted || sent > acked || syncWanted > synced, acked, elapsedNanos, partition.context.settings)) {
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
