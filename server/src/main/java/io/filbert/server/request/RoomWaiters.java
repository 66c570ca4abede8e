package io.filbert.server.request;

import java.util.ArrayList;
import java.util.List;

/**
 * A worker's writes that found the store short of room. While there are any, the worker has the shards compact, one
 * step between two rounds of I/O, and tries the writes again after each. Only when no shard can free a page are they
 * refused.
 */
final class RoomWaiters {
    private final Worker worker;
    private List<Worker.RoomWaiter> waiters = new ArrayList<>();

    RoomWaiters(Worker worker) {
        this.worker = worker;
    }

    void add(Worker.RoomWaiter waiter) {
        if (waiters.isEmpty()) {
            worker.afterIo(this::step);
        }
        waiters.add(waiter);
    }

    private void step() {
        List<Worker.RoomWaiter> due = waiters;
        waiters = new ArrayList<>();
        boolean lastChance = !worker.services.maps().store().reclaim();
        for (Worker.RoomWaiter waiter : due) {
            waiter.retry(lastChance);
        }
    }
}
