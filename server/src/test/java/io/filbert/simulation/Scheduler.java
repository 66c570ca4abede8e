package io.filbert.simulation;

import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** Simulated time and chance. A whole run is a sequence of tasks on one thread, decided by the seed. */
final class Scheduler {
    static final long MILLIS = 1_000_000;
    static final long SECONDS = 1000 * MILLIS;

    private record Task(long nanos, long order, Runnable action) implements Comparable<Task> {
        @Override
        public int compareTo(Task other) {
            return nanos != other.nanos ? Long.compare(nanos, other.nanos) : Long.compare(order, other.order);
        }
    }

    final SplittableRandom random;
    private final PriorityQueue<Task> tasks = new PriorityQueue<>();
    private long nanos;
    private long scheduled;

    Scheduler(long seed) {
        random = new SplittableRandom(seed);
    }

    long now() {
        return nanos;
    }

    /** How many tasks there have been: a fingerprint of the run. */
    long scheduled() {
        return scheduled;
    }

    void at(long when, Runnable action) {
        tasks.add(new Task(Math.max(when, nanos), scheduled++, action));
    }

    void after(long delayNanos, Runnable action) {
        at(nanos + delayNanos, action);
    }

    void runFor(long durationNanos) {
        long end = nanos + durationNanos;
        try (SimLog log = new SimLog()) {
            while (!tasks.isEmpty() && tasks.peek().nanos() <= end) {
                Task task = tasks.remove();
                nanos = task.nanos();
                task.action().run();
                log.check();
            }
        }
        nanos = end;
    }

    /** Returns false if the condition did not come true in time. */
    boolean runUntil(BooleanSupplier condition, long limitNanos) {
        long end = nanos + limitNanos;
        while (!condition.getAsBoolean()) {
            if (nanos >= end) {
                return false;
            }
            runFor(50 * MILLIS);
        }
        return true;
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    long upTo(long bound) {
        return random.nextLong(bound + 1);
    }

    /** Both ends included. */
    int between(int low, int high) {
        return random.nextInt(low, high + 1);
    }

    <T> T pick(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }
}
