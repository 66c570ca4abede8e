package io.filbert.server.engine.executor;

import io.filbert.server.engine.Request;
import io.filbert.server.engine.RequestObserver;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.Worker;
import io.filbert.store.Prefetcher;
import io.filbert.store.ShardOrder;
import io.filbert.store.Store;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The requests that a worker has read and not yet executed. They are decoded first, then their slots and records are
 * prefetched together, so that the cache misses overlap, and then they are executed shard by shard. Those for one partition
 * stay in order, and one that has no partition ends the batch.
 */
public final class Batch {
    static final int MAX_REQUESTS = 64;

    private final Worker worker;
    private final Store store;
    private final Prefetcher prefetcher;
    private final ShardOrder order;
    private final boolean hasManyShards;
    private final Request[] requests = new Request[MAX_REQUESTS];
    private int count;

    /** Null while nobody asks. */
    private @Nullable List<RequestObserver> observers;

    public Batch(Worker worker) {
        this.worker = worker;
        store = worker.engine.store();
        prefetcher = new Prefetcher(store, MAX_REQUESTS);
        order = new ShardOrder(store, MAX_REQUESTS);
        hasManyShards = store.shards().size() > 1;
        Arrays.setAll(requests, i -> new Request(worker.engine));
    }

    /** Adds a client's message, whose bytes must stay in place until {@link #run}. Returns true if that is due. */
    public boolean add(ByteBuffer buffer, int from, int to) {
        Request request = requests[count];
        request.wrap(buffer, from, to);
        count++;
        if (request.isInPartition() && !isForAnotherWorker(request)) {
            request.decode();
            request.addTo(prefetcher);
            if (worker.stats.takeSample()) {
                request.sampleStartNanos = worker.nowNanos;
            }
        }
        // Other requests do not wait when replies pile up, so the connection has to look after each of them.
        return count == MAX_REQUESTS || !request.isInPartition();
    }

    public void run(Consumer<Request> executor) {
        int size = count;
        count = 0;
        if (observers != null) {
            show(observers, executor instanceof Session session ? session : null, size);
        }
        prefetcher.run();
        if (size <= 1 || !hasManyShards) {
            for (int i = 0; i < size; i++) {
                executor.accept(requests[i]);
            }
            return;
        }
        order.clear();
        for (int i = 0; i < size; i++) {
            if (requests[i].isInPartition() && requests[i].hasValidPartition()) {
                order.add(requests[i].partition);
            } else {
                order.addLast();
            }
        }
        for (int i = order.first(); i != ShardOrder.END; i = order.after(i)) {
            executor.accept(requests[i]);
        }
    }

    public void addObserver(RequestObserver observer) {
        if (observers == null) {
            observers = new ArrayList<>();
        }
        observers.add(observer);
    }

    public void removeObserver(RequestObserver observer) {
        if (observers != null && observers.remove(observer) && observers.isEmpty()) {
            observers = null;
        }
    }

    private void show(List<RequestObserver> all, @Nullable Session session, int size) {
        for (RequestObserver observer : all) {
            for (int i = 0; i < size; i++) {
                observer.see(session, requests[i]);
            }
        }
    }

    private boolean isForAnotherWorker(Request request) {
        return request.hasValidPartition() && worker.enterer(store.shardOf(request.partition)) != worker;
    }
}
