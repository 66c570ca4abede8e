package io.filbert.e2e.contract;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.collection.IQueue;
import com.hazelcast.config.QueueConfig;
import com.hazelcast.core.DistributedObject;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Heard;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** IQueue. */
interface QueueContract extends ContractTarget {
    @Test
    default void itemsOfEveryTypeLeaveInTheOrderInWhichTheyCame() {
        IQueue<Object> queue = newQueue(0);
        assertThat(queue.peek()).isNull();
        assertThat(queue.poll()).isNull();
        assertThat(queue.isEmpty()).isTrue();
        List<Object> items = Samples.ofEveryType();
        items.forEach(item -> assertThat(queue.offer(item)).isTrue());

        assertThat(queue.size()).isEqualTo(items.size());
        assertThat(queue.remainingCapacity()).isEqualTo(Integer.MAX_VALUE - items.size());
        assertThat(queue.toArray()).isEqualTo(items.toArray());
        for (Object item : items) {
            assertThat(queue.peek()).isEqualTo(item);
            assertThat(queue.poll()).isEqualTo(item);
        }
        assertThat(queue.poll()).isNull();
    }

    @Test
    default void aFullQueueTakesNothingAndAnEmptyOneGivesNothingUntilTheTimeIsUp() throws InterruptedException {
        IQueue<Integer> queue = newQueue(3);
        long startNanos = System.nanoTime();
        assertThat(queue.poll(100, MILLISECONDS)).isNull();
        assertThat(queue.addAll(List.of(1, 2))).isTrue();
        assertThatThrownBy(() -> queue.addAll(List.of(3, 4))).isInstanceOf(IllegalStateException.class);
        assertThat(queue.remainingCapacity()).isOne();
        queue.put(3);

        assertThat(queue.offer(4)).isFalse();
        assertThat(queue.offer(4, 100, MILLISECONDS)).isFalse();
        assertThat(System.nanoTime() - startNanos).isGreaterThan(MILLISECONDS.toNanos(190));
        assertThatThrownBy(() -> queue.add(4)).isInstanceOf(IllegalStateException.class);
        assertThat(queue.toArray()).containsExactly(1, 2, 3);
    }

    @Test
    default void takersWaitAndHoldUpNothingElse() throws Exception {
        IQueue<Integer> queue = newQueue(0);
        try (Client other = newClient()) {
            IQueue<Integer> same = other.instance().getQueue(queue.getName());
            List<Future<Integer>> takers =
                    List.of(waiting(queue::take), waiting(() -> queue.poll(60, SECONDS)), waiting(same::take));
            assertThat(queue.poll()).isNull();
            assertThat(queue.poll(20, MILLISECONDS)).isNull();

            queue.addAll(List.of(1, 2, 3, 4));

            assertThat(takers).map(taker -> taker.get(30, SECONDS)).containsExactlyInAnyOrder(1, 2, 3);
            assertThat(queue.toArray()).containsExactly(4);
        }
    }

    @Test
    default void everyCallThatMakesRoomLetsAPutterIn() throws Exception {
        IQueue<Integer> queue = newQueue(1);
        List<Runnable> removals = List.of(
                queue::poll,
                queue::clear,
                () -> queue.remove(2),
                () -> queue.drainTo(new ArrayList<>()),
                () -> queue.removeAll(List.of(4)),
                () -> queue.retainAll(List.of(-1)));
        queue.put(0);
        for (int i = 0; i < removals.size(); i++) {
            int next = i + 1;
            Future<Boolean> putter = waiting(() -> queue.offer(next, 60, SECONDS));
            removals.get(i).run();
            assertThat(putter.get(30, SECONDS)).isTrue();
            assertThat(queue.toArray()).containsExactly(next);
        }
    }

    @Test
    default void itemsAreFoundAndRemovedByValue() {
        IQueue<String> queue = newQueue(0);
        assertThat(queue.contains("a")).isFalse();
        assertThat(queue.addAll(List.of())).isTrue();
        queue.addAll(List.of("a", "b", "a", "c", "b", "d", "e"));

        assertThat(queue.contains("e")).isTrue();
        assertThat(queue.contains("x")).isFalse();
        assertThat(queue.containsAll(List.of("e", "a", "e"))).isTrue();
        assertThat(queue.containsAll(List.of("a", "x"))).isFalse();
        assertThat(queue.containsAll(List.of())).isTrue();
        assertThat(queue.remove("x")).isFalse();
        assertThat(queue.remove("a")).isTrue();
        assertThat(queue.iterator()).toIterable().containsExactly("b", "a", "c", "b", "d", "e");
        assertThat(queue.removeAll(List.of("x"))).isFalse();
        assertThat(queue.removeAll(List.of("b", "e"))).isTrue();
        assertThat(queue.retainAll(List.of("a", "c", "d"))).isFalse();
        assertThat(queue.retainAll(List.of("a", "d"))).isTrue();
        queue.add("f");
        assertThat(queue.toArray()).containsExactly("a", "d", "f");
    }

    @Test
    default void drainToTakesFromTheHead() {
        IQueue<Integer> queue = newQueue(0);
        List<Integer> items = IntStream.range(0, 10_000).boxed().toList();
        List<Integer> drained = new ArrayList<>();
        assertThat(queue.drainTo(drained)).isZero();
        queue.addAll(items);

        assertThat(queue.drainTo(drained, 0)).isZero();
        assertThat(queue.drainTo(drained, 4500)).isEqualTo(4500);
        assertThat(queue.drainTo(drained, 500)).isEqualTo(500);
        assertThat(queue.drainTo(drained)).isEqualTo(5000);
        assertThat(drained).isEqualTo(items);
        assertThat(queue.size()).isZero();
    }

    @Test
    default void itemListenersHearOfEachItem() {
        IQueue<String> queue = newQueue(0);
        Heard<?, ?> withItems = new Heard<>();
        Heard<?, ?> without = new Heard<>();
        UUID id = queue.addItemListener(withItems.ofItems(), true);
        queue.addItemListener(without.ofItems(), false);

        queue.offer("a");
        queue.poll();
        withItems.expect("ADDED a", "REMOVED a");
        without.expect("ADDED null", "REMOVED null");
        queue.addAll(List.of("b", "c", "d", "e"));
        queue.remove("c");
        queue.drainTo(new ArrayList<>(), 1);
        queue.clear();
        assertThat(withItems.take(8))
                .containsExactlyInAnyOrder(
                        "ADDED b", "ADDED c", "ADDED d", "ADDED e", "REMOVED b", "REMOVED c", "REMOVED d", "REMOVED e");

        assertThat(queue.removeItemListener(id)).isTrue();
        queue.offer("f");
        assertThat(without.take(9)).hasSize(9);
        withItems.expect();
    }

    @Test
    default void aDestroyedQueueIsEmptyAndAMapOfItsNameIsAnotherObject() {
        IQueue<String> queue = newQueue(0);
        String name = queue.getName();
        queue.add("item");
        client().getMap(name).set("k", "v");
        assertThat(client().getDistributedObjects())
                .filteredOn(object -> object.getName().equals(name))
                .extracting(DistributedObject::getServiceName)
                .containsExactlyInAnyOrder("hz:impl:queueService", "hz:impl:mapService");

        queue.destroy();

        assertThat(client().getQueue(name).size()).isZero();
        assertThat(client().getMap(name).size()).isOne();
        client().getMap(name).destroy();
    }

    private <T> IQueue<T> newQueue(int maxSize) {
        String name = "queue-" + UUID.randomUUID();
        if (maxSize > 0) {
            client().getConfig().addQueueConfig(new QueueConfig(name).setMaxSize(maxSize));
        }
        return client().getQueue(name);
    }

    /** Starts a call, and checks that it does not end at once. */
    private static <T> Future<T> waiting(Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        assertThatThrownBy(() -> task.get(50, MILLISECONDS)).isInstanceOf(TimeoutException.class);
        return task;
    }
}
