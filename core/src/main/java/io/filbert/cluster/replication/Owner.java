package io.filbert.cluster.replication;

import io.filbert.catalog.Replication;
import io.filbert.cluster.port.Routing.Admission;
import io.filbert.cluster.port.Routing.CommitWaiter;
import io.filbert.cluster.table.Placement;
import io.filbert.cluster.table.ReplicaList;
import io.filbert.cluster.table.ReplicaReport;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A partition's owner: it numbers effects, streams them and decides when they are committed. Guarded by the partition's
 * lock.
 *
 * <p>An effect goes to a backup only once the backup before it has acknowledged it, as in chain replication (van Renesse
 * and Schneider, 2004). That costs a round trip per backup, and buys a takeover with no recovery protocol: the first
 * live backup always has everything that the later ones have, and simply carries on from its log.
 */
public final class Owner {
    private final Partition partition;
    private final EffectLog log;
    private final SendWindow window;
    private BackupStream[] streams = {};
    private @Nullable Migration migration;

    /** The last entry that is committed. */
    private EffectLog.Entry committed;

    private boolean hasLargeTurn;

    /** The log's bytes while a backup refuses them, which must not hold up the other partitions. */
    private long refusedBytes;

    Owner(Partition partition) {
        this.partition = partition;
        this.log = partition.log;
        this.window = partition.data.window;
        this.committed = log.stable();
        window.charge(log.bytes());
    }

    /** Starts an epoch. The log and its waiters carry over; everything not yet stable is sent again. */
    void begin(Placement placement) {
        partition.data.unreplicated[partition.id] = false;
        cancelMigration();
        ReplicaList replicas = placement.replicas();
        streams = replicas.members().stream()
                .skip(1)
                .filter(member -> !placement.ownerIsBehind())
                .map(member -> new BackupStream(partition, member, replicas.indexOf(member)))
                .toArray(BackupStream[]::new);
        ReplicaList target = placement.target();
        migration = target == null ? null : new Migration(partition, placement, target);
        advance();
        partition.data.unreplicated[partition.id] =
                streams.length == 0 && target == null && partition.disk == null && isCommitted();
    }

    void close() {
        partition.data.unreplicated[partition.id] = false;
        cancelMigration();
        for (EffectLog.Entry entry = committed.next; entry != null; entry = entry.next) {
            entry.finish(CommitWaiter::abandoned);
        }
        setRefused(0);
        window.release(log.bytes());
        endLargeTurn();
    }

    void cutOff() {
        for (EffectLog.Entry entry = committed.next; entry != null; entry = entry.next) {
            entry.tell(CommitWaiter::cutOff);
        }
    }

    private void cancelMigration() {
        if (migration != null) {
            migration.cancel();
            migration = null;
        }
    }

    @Nullable
    Migration migration() {
        return migration;
    }

    @Nullable
    BackupStream streamTo(UUID node) {
        for (BackupStream stream : streams) {
            if (stream.member.node().equals(node)) {
                return stream;
            }
        }
        return null;
    }

    public boolean hasReceivers(Replication replication) {
        return hasBackups(replication.totalBackups()) || (migration != null && migration.wants(replication));
    }

    private boolean hasBackups(int totalBackups) {
        return streams.length > 0 && streams[0].index <= totalBackups;
    }

    public Admission admit(int bytes, Replication replication) {
        if (!hasReceivers(replication)) {
            return Admission.GO;
        }
        int totalBackups = replication.totalBackups();
        boolean covered = true;
        for (int i = 0; bytes > 0 && i < streams.length && streams[i].index <= totalBackups; i++) {
            BackupCredit credit = streams[i].credit;
            if (streams[i].isFull()) {
                return Admission.NO_ROOM;
            }
            if (credit.isPromised(bytes)) {
                continue;
            }
            if (bytes > credit.freeBytes()) {
                // Removals on their way may yet make room.
                return log.isEmpty() ? Admission.NO_ROOM : await();
            }
            covered &= credit.covers(bytes, window.inFlightBytes());
        }
        if (!covered) {
            return await();
        }
        boolean large = window.isLarge(bytes);
        if (large && !hasLargeTurn) {
            hasLargeTurn = window.takeLargeTurn();
        }
        if (window.isFull()) {
            endLargeTurn();
            return await();
        }
        return large && !hasLargeTurn ? await() : Admission.GO;
    }

    public long backupShortBytes(int totalBackups, int writeBytes) {
        long most = 0;
        for (int i = 0; i < streams.length && streams[i].index <= totalBackups; i++) {
            BackupStream stream = streams[i];
            most = Math.max(most, Math.max(stream.peer.shortBytes, writeBytes - stream.credit.freeBytes()));
        }
        return most;
    }

    private Admission await() {
        window.await();
        return Admission.WAIT;
    }

    private void endLargeTurn() {
        if (hasLargeTurn) {
            hasLargeTurn = false;
            window.endLargeTurn();
        }
    }

    public void append(byte[] effect, Replication replication) {
        if (migration != null) {
            migration.append(effect, replication);
        }
        if (hasBackups(replication.totalBackups())) {
            long before = log.bytes();
            partition.moveTo(partition.position + 1);
            log.append(partition.position, effect, replication.syncBackups(), replication.totalBackups());
            window.charge(log.bytes() - before);
            for (BackupStream stream : streams) {
                stream.credit.onAppend();
            }
            streams[0].pump(Long.MAX_VALUE);
            commit();
        }
        endLargeTurn();
    }

    public boolean isCommitted() {
        return committed.next == null && (partition.disk == null || partition.disk.isIdle());
    }

    public void awaitCommit(CommitWaiter waiter) {
        CommitWaiter first = partition.disk == null ? waiter : partition.disk.before(waiter);
        if (committed.next == null) {
            first.committed();
        } else {
            log.last().await(first);
        }
    }

    void onAck(UUID node, long position, boolean resend) {
        BackupStream stream = streamTo(node);
        if (stream != null) {
            stream.onAck(position);
            if (resend) {
                stream.rewind();
            }
            advance();
        }
    }

    private void advance() {
        commit();
        long before = log.bytes();
        EffectLog.Entry entry = log.stable().next;
        while (entry != null && isOnBackups(entry, entry.totalBackups)) {
            log.trim(entry.sequence);
            entry = entry.next;
        }
        if (log.bytes() < before) {
            setRefused(0);
            window.release(before - log.bytes());
        }
        long limit = Long.MAX_VALUE;
        for (BackupStream stream : streams) {
            stream.pump(limit);
            limit = stream.acked();
        }
        if (migration != null) {
            migration.advance();
        }
    }

    private void setRefused(long bytes) {
        if (bytes != refusedBytes) {
            window.setAside(bytes - refusedBytes);
            refusedBytes = bytes;
        }
    }

    private void commit() {
        for (EffectLog.Entry entry = committed.next;
                entry != null && isOnBackups(entry, entry.syncBackups);
                entry = entry.next) {
            committed = entry;
            entry.finish(CommitWaiter::committed);
        }
    }

    private boolean isOnBackups(EffectLog.Entry entry, int upToIndex) {
        for (BackupStream stream : streams) {
            if (stream.index <= upToIndex && stream.lacks(entry)) {
                return false;
            }
        }
        return true;
    }

    /** Returns the longest that a backup has been silent. A time-out only asks for a table; it commits nothing. */
    long tick(long elapsedNanos) {
        endLargeTurn();
        long longestNanos = 0;
        boolean refused = false;
        for (int i = 0; i < streams.length; i++) {
            long silentNanos = streams[i].tick(elapsedNanos, i < streams.length - 1);
            refused |= streams[i].isFull();
            if (streams[i].isSilent()) {
                partition.report(ReplicaReport.Kind.SILENT, streams[i].member);
            }
            longestNanos = Math.max(longestNanos, silentNanos);
        }
        setRefused(refused ? log.bytes() : 0);
        if (migration != null) {
            migration.tick(elapsedNanos);
        }
        return longestNanos;
    }
}
