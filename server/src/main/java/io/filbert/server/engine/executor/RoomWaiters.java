package io.filbert.server.engine.executor;

import io.filbert.object.Reclaimer.Progress;
import io.filbert.server.engine.Worker;
import io.filbert.store.Store;
import java.util.ArrayList;
import java.util.List;

/**
 * A worker's writes that found the store short of room. While there are any, the worker has the shards compact, waits
 * for entries to leave for the disk, or else evicts, one step between two rounds of I/O, and tries the writes again after each. Only when none of that can help a write
 * is it refused.
 */
public final class RoomWaiters {
    /** Between two tries of a write that waits for another member to evict. */
    private static final long AWAIT_MILLIS = 10;

    private static final long DISK_MILLIS = 1;

    private record Waiting(int bytes, long spillCount, Worker.RoomWaiter waiter) {}

    private final Worker worker;
    private List<Waiting> waiters = new ArrayList<>();

    public RoomWaiters(Worker worker) {
        this.worker = worker;
    }

    public void add(int bytes, Worker.RoomWaiter waiter) {
        if (waiters.isEmpty()) {
            worker.afterIo(this::step);
        }
        waiters.add(new Waiting(bytes, worker.engine.store().spillCount(), waiter));
    }

    /** Takes a write for which one of its partition's backups has no room. */
    void addForBackups(int partition, int totalBackups, int bytes, Worker.RoomWaiter waiter) {
        worker.afterIo(() -> {
            worker.wake();
            retry(waiter, worker.reclaimer.makeRoomOnBackups(partition, totalBackups, bytes));
        });
    }

    private void step() {
        List<Waiting> due = waiters;
        waiters = new ArrayList<>();
        worker.wake();
        Store store = worker.engine.store();
        boolean freed = store.reclaim();
        for (Waiting waiting : due) {
            if (!freed && (store.spillFor(waiting.bytes) || store.spillCount() != waiting.spillCount)) {
                worker.after(DISK_MILLIS, () -> waiting.waiter.retry(false));
                continue;
            }
            Progress progress = freed ? Progress.MADE : worker.reclaimer.makeRoom(waiting.bytes);
            freed = progress == Progress.MADE;
            retry(waiting.waiter, progress);
        }
    }

    private void retry(Worker.RoomWaiter waiter, Progress progress) {
        if (progress == Progress.AWAITED) {
            worker.after(AWAIT_MILLIS, () -> waiter.retry(false));
        } else {
            waiter.retry(progress == Progress.NONE);
        }
    }
}
