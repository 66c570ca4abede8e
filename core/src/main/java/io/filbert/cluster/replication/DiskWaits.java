package io.filbert.cluster.replication;

import io.filbert.cluster.port.Routing.CommitWaiter;
import io.filbert.cluster.port.Storage;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * What waits until one partition's changes are on this member's disk, in the order in which it came. The held replies
 * and the running migration bound it. Guarded by the partition's lock.
 */
final class DiskWaits {
    private class Wait {
        final long ticket = storage.ticket(partition);
        final Runnable action;

        Wait(Runnable action) {
            this.action = action;
        }
    }

    private final Storage storage;
    private final int partition;
    private final Deque<Wait> waits = new ArrayDeque<>();

    DiskWaits(Storage storage, int partition) {
        this.storage = storage;
        this.partition = partition;
    }

    /** Whether all that has been logged is on the disk, and nothing waits any more. */
    boolean isIdle() {
        return waits.isEmpty() && storage.isDone(partition, storage.ticket(partition));
    }

    void whenSynced(Runnable action) {
        storage.requireSync(partition);
        add(new Wait(action));
    }

    /** A waiter that, once the backups have committed, still waits for what has been logged here by now. */
    CommitWaiter before(CommitWaiter waiter) {
        return new Commit(waiter);
    }

    void onStored() {
        while (!waits.isEmpty() && storage.isDone(partition, waits.getFirst().ticket)) {
            waits.removeFirst().action.run();
        }
    }

    private void add(Wait wait) {
        if (waits.isEmpty() && storage.isDone(partition, wait.ticket)) {
            wait.action.run();
        } else {
            waits.add(wait);
        }
    }

    private final class Commit extends Wait implements CommitWaiter {
        private final CommitWaiter waiter;

        Commit(CommitWaiter waiter) {
            super(waiter::committed);
            this.waiter = waiter;
        }

        @Override
        public void committed() {
            add(this);
        }

        /** It queues too, since waiters end in the order in which they came. */
        @Override
        public void abandoned() {
            if (waits.isEmpty()) {
                waiter.abandoned();
            } else {
                waits.add(new Wait(waiter::abandoned));
            }
        }

        @Override
        public void cutOff() {
            waiter.cutOff();
        }
    }
}
