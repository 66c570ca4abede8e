package io.filbert.cluster.port;

import io.filbert.catalog.Catalog;
import io.filbert.cluster.table.ClusterMember;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;

/** What every part of one member's cluster logic needs: its settings, its ports, its catalog and who it is. */
public final class Context {
    public final Settings settings;
    public final Ports ports;
    public final Replicas store;
    public final Catalog catalog;

    /** Written by the control thread, when a new life begins. */
    public volatile ClusterMember self;

    public Context(Settings settings, ClusterMember self, Ports ports) {
        this.settings = settings;
        this.ports = ports;
        this.store = ports.store();
        this.catalog = new Catalog(settings.offer());
        this.self = self;
    }

    public long nowNanos() {
        return ports.clock().getAsLong();
    }

    public UUID randomUuid() {
        return new UUID(ports.random().nextLong(), ports.random().nextLong());
    }

    /** Queues a task for the control thread. */
    public void post(Runnable task) {
        ports.control().execute(task);
    }

    /** Returns a trigger for any thread that queues the task for the control thread unless it is queued already. */
    public Runnable coalesced(Runnable task) {
        AtomicBoolean queued = new AtomicBoolean();
        return () -> {
            if (queued.compareAndSet(false, true)) {
                post(() -> {
                    queued.set(false);
                    task.run();
                });
            }
        };
    }
}
