package io.filbert.cluster.control;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.replication.DataPlane;
import io.filbert.cluster.replication.Peer;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.wire.ControlMessage.Ping;
import io.filbert.cluster.wire.ControlMessage.Pong;
import io.filbert.cluster.wire.Mailbox;
import java.util.UUID;

/** Exchanges the pings that renew leases and tell owners how much room their backups have. Control thread only. */
record Pinger(Context context, Mailbox mailbox, Acceptor acceptor, Lease lease, DataPlane data) {

    void onPing(UUID node, Ping ping, long nowNanos) {
        Pong pong = lease.onPing(ping, nowNanos);
        if (pong != null) {
            mailbox.send(node, pong);
            data.onPing(node, ping);
        }
    }

    void onPong(Pong pong, long nowNanos) {
        boolean wasHeld = lease.isHeld(nowNanos);
        lease.onPong(pong, nowNanos);
        if (!wasHeld && lease.isHeld(nowNanos)) {
            data.wakeAll();
        }
    }

    void sendPings(long nowNanos) {
        long freeBytes = context.store.freeBytes();
        long shortBytes = context.store.shortBytes();
        long allowanceBytes = context.store.allowanceBytes();
        PartitionTable table = acceptor.committed();
        int version = table == null ? 0 : table.version();
        for (Peer peer : data.peers()) {
            mailbox.send(
                    peer.member.node(),
                    new Ping(
                            context.self.id(),
                            version,
                            nowNanos,
                            data.retired,
                            freeBytes,
                            shortBytes,
                            allowanceBytes,
                            peer.lastReset));
        }
    }
}
