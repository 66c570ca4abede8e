package io.filbert.cluster.replication;

import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.port.Storage;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.ReplicaList;
import io.filbert.cluster.wire.PeerMessage;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A listed backup of a partition, for one epoch. It applies the owner's records in order and never goes back. What it
 * cannot apply it discards and asks for again, so it buffers nothing. It stays a backup however long it lacks room,
 * since it has every write that was acknowledged. Guarded by the partition's lock.
 */
final class Backup {
    private static final Logger LOG = LoggerFactory.getLogger(Backup.class);

    private final Partition partition;
    private final ClusterMember owner;

    /** The index of the next backup. Effects that go that far are kept until stable, in case this one takes over. */
    private final int nextIndex;

    /** A gap is known already, so the records that are still on their way need not each ask for a resend. */
    private boolean behind;

    /** The store is making room for the next record, and will say when it is done. */
    private boolean awaitsRoom;

    /** The store has finally refused the next record. Each of the owner's probes has it tried again. */
    private boolean full;

    /** The room that the store keeps for a write which the owner has announced, and since when. */
    private long promisedBytes;

    private long promiseNanos;

    /** Null without persistence. */
    private final @Nullable StoredPosition stored;

    Backup(Partition partition, ReplicaList replicas, int index) {
        this.partition = partition;
        this.owner = replicas.owner();
        int next = index + 1;
        while (next < Replicas.ALL && replicas.get(next) == null) {
            next++;
        }
        this.nextIndex = next;
        Storage storage = partition.context.ports.storage();
        stored = storage == null || partition.disk == null ? null : new StoredPosition(storage, partition.id);
        if (stored != null) {
            stored.reach(partition.position);
        }
        // Records of this epoch that came before its table were discarded.
        askForResend();
    }

    /** Returns whether to acknowledge the partition's position. */
    boolean onRecord(long sequence, long previous, int syncBackups, int totalBackups, ByteBuffer effect) {
        if (sequence <= partition.position) {
            return true;
        }
        if (previous > partition.position) {
            if (!behind) {
                behind = true;
                askForResend();
            }
            return false;
        }
        byte[] kept = totalBackups >= nextIndex ? PeerMessage.copyOf(effect) : null;
        int bytes = effect.remaining();
        long before = partition.position;
        // The store logs the effect with the position that the partition has then.
        partition.moveTo(sequence);
        Replicas.Result result = Replicas.Result.FULL;
        try {
            result = partition.context.store.applyNext(partition.id, effect);
        } finally {
            if (result != Replicas.Result.APPLIED) {
                partition.moveTo(before);
            }
        }
        behind = result != Replicas.Result.APPLIED;
        awaitsRoom = result == Replicas.Result.SHORT_OF_ROOM;
        if (result == Replicas.Result.FULL) {
            if (!full) {
                LOG.warn("There is no room for a write to the backup of partition {}, whose calls wait", partition.id);
            }
            full = true;
            sayFull();
        } else if (result == Replicas.Result.APPLIED) {
            full = false;
            withdraw(Math.min(bytes, promisedBytes));

            if (kept != null) {
                partition.log.append(sequence, kept, syncBackups, totalBackups);
            }
        }
        return !behind;
    }

    /** Acknowledges the partition's position, as soon as the disk has it too. */
    void acknowledge(Acks acks) {
        if (stored == null || stored.reach(partition.position)) {
            acks.add(partition, partition.position);
        }
    }

    void onStored() {
        if (stored != null && stored.onStored()) {
            partition.data.acksOfStored(owner.node()).add(partition, stored.get());
        }
    }

    /** A probe follows the records on their link, so any that has not arrived by now is lost. */
    void onProbe(long lastSent) {
        if (lastSent > partition.position) {
            askForResend();
        }
        if (full) {
            sayFull();
        }
    }

    /** Replaces the earlier promise. While the store is making room there is no answer, and the owner asks again. */
    void onRoomWanted(long round, int bytes) {
        Replicas store = partition.context.store;
        if (bytes == 0 || bytes > promisedBytes) {
            withdraw(promisedBytes);
            Replicas.Result result = bytes == 0 ? Replicas.Result.SHORT_OF_ROOM : store.promise(bytes);
            if (result == Replicas.Result.FULL) {
                long roomBytes = Math.min(bytes - 1L, store.freeBytes());
                partition.message(PeerMessage.NO_ROOM).put(roomBytes, 0, 0).send(owner);
            }
            if (result != Replicas.Result.APPLIED) {
                return;
            }
            promisedBytes = bytes;
        }
        promiseNanos = 0;
        partition.message(PeerMessage.ROOM_KEPT).put(round, promisedBytes, 0).send(owner);
    }

    void onRoom() {
        if (awaitsRoom) {
            askForResend();
        }
    }

    /** The owner ends a promise that it does not use, but that message can be lost. */
    void tick(long elapsedNanos) {
        promiseNanos += elapsedNanos;
        if (promiseNanos > partition.context.settings.failureTimeoutNanos()) {
            withdraw(promisedBytes);
        }
    }

    void close() {
        withdraw(promisedBytes);
    }

    private void withdraw(long bytes) {
        if (bytes > 0) {
            promisedBytes -= bytes;
            partition.context.store.withdraw(bytes);
        }
    }

    private void sayFull() {
        partition.message(PeerMessage.NO_ROOM).put(0, 1, 0).send(owner);
    }

    private void askForResend() {
        long acknowledged = stored == null ? partition.position : stored.get();
        partition.message(PeerMessage.RESEND).put(acknowledged, 0, 0).send(owner);
    }
}
