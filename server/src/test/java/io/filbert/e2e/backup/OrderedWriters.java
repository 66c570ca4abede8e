package io.filbert.e2e.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Client;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/**
 * Threads that each make a fixed series of writes, one after the other, to two maps and a queue in all partitions. A cut is
 * consistent only if it has just the first so many writes of each.
 */
public final class OrderedWriters implements AutoCloseable {
    private static final int WRITERS = 6;
    private static final int KEYS = 499;

    private final AtomicIntegerArray done = new AtomicIntegerArray(WRITERS);
    private final ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
    private final List<CompletableFuture<Void>> running;
    private volatile boolean stopping;

    /** What one writer has written. */
    private record State(Map<Integer, Integer> even, Map<Integer, Integer> odd, Collection<Integer> queue) {
        static State in(Client client, int writer) {
            return new State(
                    client.map("even." + writer),
                    client.map("odd." + writer),
                    client.instance().getQueue("queue." + writer));
        }

        static State after(int writes) {
            State state = new State(new HashMap<>(), new HashMap<>(), new ArrayList<>());
            IntStream.rangeClosed(1, writes).forEach(state::write);
            return state;
        }

        void write(int number) {
            Map<Integer, Integer> map = number % 2 == 0 ? even : odd;
            if (number % 11 == 0) {
                queue.add(number);
            } else if (number % 7 == 0) {
                map.remove(number % KEYS);
            } else {
                map.put(number % KEYS, number);
            }
        }

        State copy() {
            return new State(Map.copyOf(even), Map.copyOf(odd), List.copyOf(queue));
        }
    }

    public OrderedWriters(Client client) {
        running = IntStream.range(0, WRITERS)
                .mapToObj(writer -> CompletableFuture.runAsync(
                        () -> {
                            State state = State.in(client, writer);
                            while (!stopping) {
                                state.write(done.get(writer) + 1);
                                done.incrementAndGet(writer);
                            }
                        },
                        threads))
                .toList();
        Awaitility.await()
                .atMost(Duration.ofSeconds(60))
                .until(() -> IntStream.of(counts()).allMatch(count -> count > 100));
    }

    /** The writes of each that have been answered. */
    public int[] counts() {
        return IntStream.range(0, WRITERS).map(done::get).toArray();
    }

    /** Checks that a cluster has each writer's first writes, at least so many, and no others. */
    public static void check(Client client, int[] atLeast) {
        for (int writer = 0; writer < WRITERS; writer++) {
            State found = State.in(client, writer).copy();
            int last = Stream.of(found.even.values(), found.odd.values(), found.queue)
                    .flatMap(Collection::stream)
                    .max(Integer::compare)
                    .orElse(0);
            // A removal leaves no number, and no two follow each other.
            int writes = found.equals(State.after(last + 1).copy()) ? last + 1 : last;
            assertThat(found)
                    .as("writer %d after %d writes", writer, writes)
                    .isEqualTo(State.after(writes).copy());
            assertThat(writes).isGreaterThanOrEqualTo(atLeast[writer]);
        }
    }

    /** Fails if a write has. */
    @Override
    public void close() {
        stopping = true;
        threads.shutdown();
        running.forEach(CompletableFuture::join);
    }
}
