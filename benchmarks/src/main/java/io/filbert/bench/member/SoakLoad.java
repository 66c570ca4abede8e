package io.filbert.bench.member;

import com.hazelcast.map.IMap;
import io.filbert.bench.report.Report;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The soak's requests, at a bounded rate: writes of new and recent keys, and reads that check what they get. */
final class SoakLoad {
    /** The ranges from which sizes and times-to-live are drawn. Half of the writes have no time-to-live. */
    record Phase(int minBytes, int maxBytes, int minTtlSeconds, int maxTtlSeconds) {}

    /** In an order in which expiry never outruns the writes, so that the member stays full. */
    static final List<Phase> PHASES = List.of(
            new Phase(8_000, 64_000, 120, 600),
            new Phase(20, 200, 2, 20),
            new Phase(100, 1_500, 10, 60),
            new Phase(1_000, 4_000, 2, 20),
            new Phase(100_000, 1_000_000, 5, 60),
            new Phase(100, 16_000, 1, 10));

    static final int WRITES_PER_SECOND = 3000;
    static final int BYTES_PER_SECOND = 8 << 20;

    private static final int BURSTS_PER_SECOND = 20;
    private static final int MAX_IN_FLIGHT = 256;
    private static final int RECENT_KEYS = 5000;

    final AtomicLong writes = new AtomicLong();
    final AtomicLong failures = new AtomicLong();

    private final IMap<Long, byte[]> map;
    private final Semaphore inFlight = new Semaphore(MAX_IN_FLIGHT);
    private final SplittableRandom random = new SplittableRandom(1);
    private long nextKey;
    private long bytesDue;

    SoakLoad(IMap<Long, byte[]> map) {
        this.map = map;
    }

    /** Sends one burst, and sleeps for the rest of its time. */
    void burst(Phase phase) throws InterruptedException {
        long endNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(1) / BURSTS_PER_SECOND;
        bytesDue = Math.min(bytesDue, 0) + BYTES_PER_SECOND / BURSTS_PER_SECOND;
        for (int i = 0; i < WRITES_PER_SECOND / BURSTS_PER_SECOND && bytesDue > 0; i++) {
            bytesDue -= write(phase);
            if (i % 4 == 0) {
                read();
            }
        }
        TimeUnit.NANOSECONDS.sleep(endNanos - System.nanoTime());
    }

    /** Returns the size of the value. */
    int write(Phase phase) throws InterruptedException {
        long key = random.nextInt(10) == 0 ? recentKey() : nextKey++;
        byte[] value = new byte[random.nextInt(phase.minBytes, phase.maxBytes + 1)];
        ByteBuffer.wrap(value).putLong(0, key).putLong(value.length - Long.BYTES, key);
        long ttlSeconds = random.nextBoolean() ? 0 : random.nextInt(phase.minTtlSeconds, phase.maxTtlSeconds + 1);
        inFlight.acquire();
        whenDone(map.setAsync(key, value, ttlSeconds, TimeUnit.SECONDS), nothing -> writes.incrementAndGet());
        return value.length;
    }

    /** Waits for all answers. */
    void drain() throws InterruptedException {
        inFlight.acquire(MAX_IN_FLIGHT);
        inFlight.release(MAX_IN_FLIGHT);
    }

    private void read() throws InterruptedException {
        long key = recentKey();
        inFlight.acquire();
        whenDone(map.getAsync(key), value -> {
            if (value != null && !belongsTo(key, ByteBuffer.wrap(value))) {
                fail("a wrong value for key " + key);
            }
        });
    }

    private static boolean belongsTo(long key, ByteBuffer value) {
        return value.getLong(0) == key && value.getLong(value.limit() - Long.BYTES) == key;
    }

    private long recentKey() {
        return Math.max(0, nextKey - 1 - random.nextInt(RECENT_KEYS));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles the failure.
    private <T> void whenDone(CompletionStage<T> call, Consumer<T> check) {
        call.whenCompleteAsync(
                (result, failure) -> {
                    try {
                        if (failure == null) {
                            check.accept(result);
                        } else {
                            fail(failure.toString());
                        }
                    } finally {
                        inFlight.release();
                    }
                },
                Runnable::run);
    }

    private void fail(String what) {
        if (failures.getAndIncrement() == 0) {
            Report.progress("soak: the first failure: %s", what);
        }
    }
}
