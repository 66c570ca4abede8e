package io.filbert.server.engine;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageType;
import java.util.function.LongSupplier;

/**
 * One worker's counts. They are plain fields, since a meter per request would cost a third of the throughput. Other
 * threads may read them, and see recent values.
 */
public final class RequestStats {
    /** One request to a partition in this many is timed. */
    public static final int SAMPLE_INTERVAL = 64;

    /** Bucket b counts the latencies up to 2^b microseconds that no lower one does; the last counts all the rest. */
    public static final int LATENCY_BUCKETS = 26;

    private final long[] requests = new long[MessageType.values().length];
    private final long[][] latencies = new long[requests.length][LATENCY_BUCKETS];
    private final long[] latencySumNanos = new long[requests.length];
    private final long[] errors = new long[ErrorCode.values().length];
    private final LongSupplier nanoClock;
    private long parked;
    private int untilSample;

    RequestStats(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    /** Requests read from clients. */
    public long requests(MessageType type) {
        return requests[slotOf(type)];
    }

    /** Error replies written. */
    public long errors(ErrorCode code) {
        return errors[slotOf(code)];
    }

    /** Requests that had to wait, for memory, a slow client or another member. */
    public long parked() {
        return parked;
    }

    /** Sampled requests by the time from their reading to their reply being ready. */
    public long latencies(MessageType type, int bucket) {
        return latencies[slotOf(type)][bucket];
    }

    public static int bucketOf(long nanos) {
        return Math.min(Long.SIZE - Long.numberOfLeadingZeros(Math.max(0, nanos - 1) / 1000), LATENCY_BUCKETS - 1);
    }

    public long latencySumNanos(MessageType type) {
        return latencySumNanos[slotOf(type)];
    }

    void countRequest(MessageType type) {
        requests[slotOf(type)]++;
    }

    public void countError(ErrorCode code) {
        errors[slotOf(code)]++;
    }

    public void countParked() {
        parked++;
    }

    public boolean takeSample() {
        if (--untilSample >= 0) {
            return false;
        }
        untilSample = SAMPLE_INTERVAL - 1;
        return true;
    }

    /** Ends a sample, if {@code startNanos} is not 0. */
    public void endSample(MessageType type, long startNanos) {
        if (startNanos != 0) {
            long nanos = Math.max(1, nanoClock.getAsLong() - startNanos);
            latencies[slotOf(type)][bucketOf(nanos)]++;
            latencySumNanos[slotOf(type)] += nanos;
        }
    }

    @SuppressWarnings("EnumOrdinal") // An EnumMap would box the counts.
    private static int slotOf(Enum<?> constant) {
        return constant.ordinal();
    }
}
