package io.filbert.cluster.replication;

import io.filbert.cluster.port.Storage;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * How far a backup's records are on its disk, which is all that it may acknowledge. It remembers one position for each
 * batch of the log that is not done yet. Guarded by the partition's lock.
 */
final class StoredPosition {
    private static final class Pending {
        final long ticket;
        long position;

        Pending(long ticket) {
            this.ticket = ticket;
        }
    }

    private final Storage storage;
    private final int partition;
    private final Deque<Pending> pending = new ArrayDeque<>(2);
    private long stored;

    StoredPosition(Storage storage, int partition) {
        this.storage = storage;
        this.partition = partition;
    }

    long get() {
        return stored;
    }

    /** Says that all up to a position has been logged, and returns whether it is on the disk already. */
    boolean reach(long position) {
        long ticket = storage.ticket(partition);
        if (storage.isDone(partition, ticket)) {
            pending.clear();
            stored = position;
            return true;
        }
        if (pending.isEmpty() || pending.getLast().ticket != ticket) {
            pending.add(new Pending(ticket));
        }
        pending.getLast().position = position;
        return false;
    }

    /** Returns whether an acknowledgement has become due. */
    boolean onStored() {
        boolean due = false;
        while (!pending.isEmpty() && storage.isDone(partition, pending.getFirst().ticket)) {
            stored = pending.removeFirst().position;
            due = true;
        }
        return due;
    }
}
