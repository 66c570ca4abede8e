package io.filbert.cluster.replication;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.wire.PeerMessage;
import java.util.concurrent.atomic.LongAdder;

/** The bytes of all messages that belong to copies and comparisons, headers included. Used from every thread. */
public final class CopyTraffic {
    private final LongAdder sent = new LongAdder();
    private final LongAdder received = new LongAdder();

    void send(PeerMessage message, ClusterMember to) {
        send(message, to, PeerMessage.NO_PAYLOAD, 0);
    }

    void send(PeerMessage message, ClusterMember to, byte[] payload, int length) {
        sent.add(PeerMessage.HEADER_BYTES + (long) length);
        message.send(to, payload, length);
    }

    void countReceived(int payloadBytes) {
        received.add(PeerMessage.HEADER_BYTES + (long) payloadBytes);
    }

    public long sentBytes() {
        return sent.sum();
    }

    public long receivedBytes() {
        return received.sum();
    }
}
