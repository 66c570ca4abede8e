package io.filbert.cluster.port;

import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Everything through which the cluster logic reaches the world.
 *
 * @param control queues a task for the control thread; called from any thread, and never runs the task inline
 * @param clock monotonic nanoseconds that keep running while the process is paused; called from any thread
 * @param random makes member ids, the cluster id and the hash seed; used on the control thread only
 * @param storage null without persistence
 */
public record Ports(
        Replicas store,
        Links links,
        Calls calls,
        Events events,
        Executor control,
        LongSupplier clock,
        RandomGenerator random,
        @Nullable Storage storage) {}
