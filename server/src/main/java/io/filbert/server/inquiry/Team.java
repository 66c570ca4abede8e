package io.filbert.server.inquiry;

import static java.util.Objects.requireNonNull;

import io.filbert.server.engine.RequestObserver;
import io.filbert.server.engine.Worker;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The workers, as the inquiries' thread uses them. */
record Team(List<Worker> workers, ScheduledExecutorService thread) {
    /** Runs a task on each worker, and gathers the results. */
    <T> CompletableFuture<List<T>> onEach(Function<Worker, T> task) {
        List<CompletableFuture<T>> results = workers.stream()
                .map(worker -> CompletableFuture.supplyAsync(() -> task.apply(worker), worker::execute))
                .toList();
        return CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
                .thenApplyAsync(
                        done -> results.stream().map(CompletableFuture::join).toList(), thread);
    }

    /** Has an observer see each worker's requests for a while. {@code start} and {@code end} run on that worker. */
    <O extends RequestObserver, T> CompletableFuture<List<T>> watch(
            int millis, Function<Worker, O> start, Function<O, T> end) {
        Map<Worker, O> observers = new ConcurrentHashMap<>();
        Executor later = task -> {
            Future<?> unused = thread.schedule(task, millis, TimeUnit.MILLISECONDS);
        };
        return onEach(worker -> {
                    O observer = start.apply(worker);
                    observers.put(worker, observer);
                    worker.batch.addObserver(observer);
                    return observer;
                })
                .thenComposeAsync(
                        started -> onEach(worker -> {
                            O observer = requireNonNull(observers.get(worker));
                            worker.batch.removeObserver(observer);
                            return end.apply(observer);
                        }),
                        later);
    }
}
