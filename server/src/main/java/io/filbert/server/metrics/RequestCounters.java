package io.filbert.server.metrics;

/**
 * One worker's counts of requests, by a small number that stands for the operation. Only that worker writes them, with
 * plain stores, because an atomic or a timer per request costs a quarter of the throughput. A scrape reads them
 * without a lock, and sees recent figures rather than exact ones.
 */
public final class RequestCounters {
    /** Bucket {@code i} holds latencies up to 4^i microseconds, and the last one all the rest. */
    static final int BUCKETS = 13;

    final long[] requests;
    final long[] errors;
    final long[] latencySumNanos;
    final long[][] latencyBuckets;

    public RequestCounters(int operations) {
        requests = new long[operations];
        errors = new long[operations];
        latencySumNanos = new long[operations];
        latencyBuckets = new long[operations][BUCKETS];
    }

    public void countRequest(int operation) {
        requests[operation]++;
    }

    public void countError(int operation) {
        errors[operation]++;
    }

    /** Records one of the few requests that the caller timed. */
    public void recordLatency(int operation, long nanos) {
        int bucket = 0;
        while (bucket < BUCKETS - 1 && nanos > upperBoundNanos(bucket)) {
            bucket++;
        }
        latencyBuckets[operation][bucket]++;
        latencySumNanos[operation] += nanos;
    }

    static long upperBoundNanos(int bucket) {
        return 1000L << (2 * bucket);
    }
}
