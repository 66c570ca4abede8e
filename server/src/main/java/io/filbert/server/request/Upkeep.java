package io.filbert.server.request;

import io.filbert.store.Shard;

/** Frees one shard's cleared maps and compacts its sparse pages in the background, a step between rounds of I/O. */
public final class Upkeep implements Runnable {
    private static final long IDLE_MILLIS = 100;

    private final Worker worker;
    private final Shard shard;

    public Upkeep(Worker worker, Shard shard) {
        this.worker = worker;
        this.shard = shard;
    }

    @Override
    public void run() {
        boolean busy;
        synchronized (shard) {
            busy = shard.upkeep(false);
        }
        worker.after(busy ? 0 : IDLE_MILLIS, this);
    }
}
