package io.filbert.cluster.replication;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.wire.PeerMessage;
import java.nio.ByteBuffer;
import java.util.UUID;

/** Gathers a backup's acknowledgements to one process into one message. An instance is for one thread at a time. */
final class Acks {
    private final UUID node;
    private final Context context;
    private final DataPlane data;
    private final PeerMessage message;

    // By partition. An epoch of 0 means that no acknowledgement is due.
    private final int[] epochs;
    private final long[] positions;
    private final int[] duePartitions;
    private int dueCount;

    Acks(UUID node, Context context, DataPlane data) {
        this.node = node;
        this.context = context;
        this.data = data;
        this.message = new PeerMessage(context.ports.links());
        this.epochs = new int[data.partitions.length];
        this.positions = new long[data.partitions.length];
        this.duePartitions = new int[data.partitions.length];
    }

    /** Called under the partition's lock. */
    void add(Partition partition, long position) {
        if (epochs[partition.id] == 0) {
            duePartitions[dueCount++] = partition.id;
        }
        epochs[partition.id] = partition.epoch();
        positions[partition.id] = position;
    }

    void send() {
        if (dueCount == 0) {
            return;
        }
        byte[] acks = new byte[dueCount * PeerMessage.ACK_BYTES];
        ByteBuffer out = ByteBuffer.wrap(acks);
        for (int i = 0; i < dueCount; i++) {
            int id = duePartitions[i];
            out.putInt(id).putInt(epochs[id]).putLong(positions[id]);
            epochs[id] = 0;
        }
        dueCount = 0;
        Peer peer = data.peerOn(node);
        if (peer != null) {
            long nowNanos = context.nowNanos();
            int allowanceBytes = (int) Math.min(context.store.allowanceBytes(), Integer.MAX_VALUE);
            message.start(PeerMessage.ACKS, duePartitions[0], allowanceBytes)
                    .put(context.store.freeBytes(), context.store.shortBytes(), nowNanos);
            message.send(peer.member, acks, acks.length);
        }
    }
}
