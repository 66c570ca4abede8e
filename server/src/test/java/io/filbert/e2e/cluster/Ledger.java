package io.filbert.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.collection.IQueue;
import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Client;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Sets and deletes keys and passes items through a queue, and remembers across clients what has been acknowledged. Each
 * thread stops at its first failed call, which is thus its only one of unknown outcome.
 */
final class Ledger {
    private static final int WRITERS = 6;
    private static final int KEYS_PER_WRITER = 300;
    private static final int MAX_CALLS_PER_THREAD = 200_000;
    private static final int PROGRESS_CALLS = 300;
    private static final long ABSENT = 0;

    private final SplittableRandom random = new SplittableRandom(18);
    private final List<Writer> writers =
            IntStream.range(0, WRITERS).mapToObj(Writer::new).toList();
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicLong acknowledged = new AtomicLong();
    private Client client;

    // The queue holds the numbers from the first of these up to the second.
    private long head;
    private long tail;
    private boolean offering;

    /** Starts the calls, and waits until some have been answered. */
    void start(Client through) {
        client = through;
        IMap<Integer, Long> map = through.map("ledger");
        IQueue<Long> queue = through.instance().getQueue("ledger");
        writers.forEach(writer -> repeat(() -> writer.write(map)));
        SplittableRandom choices = random.split();
        repeat(() -> pass(queue, choices));
        awaitProgress();
    }

    void awaitProgress() {
        long target = acknowledged.get() + PROGRESS_CALLS;
        Cluster.eventually().alias("progress").until(() -> acknowledged.get() >= target);
    }

    /** Closes the client. Its members must have ended, so that no call of its can still take effect. */
    void stop() {
        client.close();
        Cluster.eventually()
                .alias("the last calls")
                .until(() -> threads.stream().noneMatch(Thread::isAlive));
        threads.clear();
    }

    /** Checks that all that was acknowledged is there, and nothing else but the calls that got no answer. */
    void verify(Client through) {
        Map<Integer, Long> found = new HashMap<>(through.<Integer, Long>map("ledger"));
        writers.forEach(writer -> writer.verify(found));
        assertThat(found).as("keys that nobody wrote").isEmpty();

        List<Long> items = new ArrayList<>(through.instance().<Long>getQueue("ledger"));
        if (items.size() != tail - head) {
            head += offering ? 0 : 1;
            tail += offering ? 1 : 0;
        }
        assertThat(items).isEqualTo(LongStream.range(head, tail).boxed().toList());
    }

    private void pass(IQueue<Long> queue, SplittableRandom choices) {
        offering = head == tail || choices.nextInt(100) >= tail - head;
        if (offering) {
            queue.add(tail);
            tail++;
        } else {
            queue.remove();
            head++;
        }
    }

    private void repeat(Runnable call) {
        Thread thread = new Thread(() -> {
            try {
                for (int calls = 0; calls < MAX_CALLS_PER_THREAD; calls++) {
                    call.run();
                    acknowledged.incrementAndGet();
                }
            } catch (RuntimeException unknownOutcome) {
                // The next verification allows for it.
            }
        });
        thread.setDaemon(true);
        thread.start();
        threads.add(thread);
    }

    private final class Writer {
        private final int firstKey;
        private final SplittableRandom choices = random.split();
        private final long[] values = new long[KEYS_PER_WRITER];
        private long lastValue;
        private int sentIndex = -1;
        private long sentValue;

        Writer(int number) {
            firstKey = number * KEYS_PER_WRITER;
        }

        void write(IMap<Integer, Long> map) {
            sentIndex = choices.nextInt(KEYS_PER_WRITER);
            sentValue = choices.nextInt(3) == 0 ? ABSENT : ++lastValue;
            if (sentValue == ABSENT) {
                map.delete(firstKey + sentIndex);
            } else {
                map.set(firstKey + sentIndex, sentValue);
            }
            values[sentIndex] = sentValue;
        }

        /** Takes its keys out of what was found. */
        void verify(Map<Integer, Long> found) {
            for (int index = 0; index < KEYS_PER_WRITER; index++) {
                long value = Objects.requireNonNullElse(found.remove(firstKey + index), ABSENT);
                if (index == sentIndex && value == sentValue) {
                    values[index] = value;
                }
                assertThat(value).as("key %d", firstKey + index).isEqualTo(values[index]);
            }
            sentIndex = -1;
        }
    }
}
