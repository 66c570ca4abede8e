package io.filbert.e2e.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.collection.ICollection;
import com.hazelcast.collection.IList;
import com.hazelcast.collection.IQueue;
import com.hazelcast.collection.ISet;
import com.hazelcast.config.ListConfig;
import com.hazelcast.config.QueueConfig;
import com.hazelcast.config.SetConfig;
import com.hazelcast.core.DistributedObject;
import io.filbert.e2e.harness.Heard;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** ISet and IList, and what IQueue has in common with them. */
interface CollectionContract extends ContractTarget {
    @Test
    default void aSetHasEachItemOnce() {
        ISet<Object> set = client().getSet(newName());
        List<Object> items = Samples.ofEveryType();
        assertThat(set.isEmpty()).isTrue();
        items.forEach(item -> assertThat(set.add(item)).isTrue());
        items.forEach(item -> assertThat(set.add(item)).isFalse());

        assertThat(set.size()).isEqualTo(items.size());
        assertThat(set.toArray()).containsExactlyInAnyOrder(items.toArray());
        assertThat(set.containsAll(items)).isTrue();
        assertThat(set.containsAll(List.of(items.get(0), "absent"))).isFalse();
        assertThat(set.addAll(items)).isFalse();
        for (Object item : items) {
            assertThat(set.contains(item)).isTrue();
            assertThat(set.remove(item)).isTrue();
            assertThat(set.remove(item)).isFalse();
        }
        assertThat(set.isEmpty()).isTrue();
    }

    @Test
    default void aListIsReadAndChangedByIndex() {
        IList<String> list = client().getList(newName());
        assertThat(list.addAll(List.of())).isFalse();
        assertThat(list.addAll(List.of("b", "d"))).isTrue();
        list.add(0, "a");
        list.add(2, "c");
        list.add(4, "b");
        assertThat(list.addAll(1, List.of("x", "y"))).isTrue();

        assertThat(list.toArray()).containsExactly("a", "x", "y", "b", "c", "d", "b");
        assertThat(list.get(4)).isEqualTo("c");
        assertThat(List.of(list.indexOf("b"), list.lastIndexOf("b"), list.indexOf("z"), list.lastIndexOf("z")))
                .containsExactly(3, 6, -1, -1);
        assertThat(list.subList(1, 3).toArray()).containsExactly("x", "y");
        assertThat(list.subList(7, 7).toArray()).isEmpty();
        assertThat(list.listIterator(5)).toIterable().containsExactly("d", "b");
        assertThat(list.set(1, "z")).isEqualTo("x");
        assertThat(list.remove(2)).isEqualTo("y");
        assertThat(list.remove("b")).isTrue();
        for (Runnable outside : List.<Runnable>of(
                () -> list.get(5),
                () -> list.get(-1),
                () -> list.set(5, "z"),
                () -> list.remove(5),
                () -> list.add(6, "z"),
                () -> list.addAll(6, List.of("z")),
                () -> list.subList(0, 6))) {
            assertThatThrownBy(outside::run).isInstanceOf(IndexOutOfBoundsException.class);
        }
        assertThatThrownBy(() -> list.subList(3, 2)).isInstanceOf(IllegalArgumentException.class);
        assertThat(list.toArray()).containsExactly("a", "z", "c", "d", "b");
    }

    @Test
    default void aFullListOrSetAddsNothing() {
        String name = newName();
        client().getConfig().addListConfig(new ListConfig(name).setMaxSize(3));
        client().getConfig().addSetConfig(new SetConfig(name).setMaxSize(3));
        for (ICollection<Integer> items :
                List.<ICollection<Integer>>of(client().getList(name), client().getSet(name))) {
            assertThat(items.addAll(List.of(1, 2))).isTrue();
            assertThat(items.addAll(List.of(3, 4))).isFalse();
            assertThat(items.add(3)).isTrue();
            assertThat(items.add(4)).isFalse();
            assertThat(items.toArray()).containsExactlyInAnyOrder(1, 2, 3);
        }
    }

    @Test
    default void callsReachTheEndOfALongCollection() {
        List<Integer> all = IntStream.range(0, 10_000).boxed().toList();
        for (ICollection<Integer> items : oneOfEach(Integer.class)) {
            assertThat(items.addAll(all)).isTrue();
            assertThat(items.contains(9999)).isTrue();
            assertThat(items.contains(-1)).isFalse();
            assertThat(items.containsAll(List.of(9999, 0, 5000))).isTrue();
            assertThat(items.containsAll(List.of(9999, -1))).isFalse();
            assertThat(items.remove(9998)).isTrue();
            assertThat(items.removeAll(List.of(-1))).isFalse();
            assertThat(items.removeAll(List.of(0, 9997))).isTrue();
            assertThat(items.toArray()).hasSize(9997);
            assertThat(items.retainAll(List.of(0, 1, 5000, 9999))).isTrue();
            assertThat(items.toArray()).containsExactlyInAnyOrder(1, 5000, 9999);
            items.destroy();
        }
    }

    @Test
    default void listenersHearOfEachItemOfAListOrSet() {
        for (ICollection<String> items : oneOfEach(String.class).subList(0, 2)) {
            Heard<?, ?> withItems = new Heard<>();
            Heard<?, ?> without = new Heard<>();
            UUID id = items.addItemListener(withItems.ofItems(), true);
            items.addItemListener(without.ofItems(), false);

            items.add("a");
            items.remove("a");
            withItems.expect("ADDED a", "REMOVED a");
            without.expect("ADDED null", "REMOVED null");
            items.addAll(List.of("b", "c"));
            items.retainAll(List.of("c"));
            items.clear();
            assertThat(withItems.take(4)).containsExactlyInAnyOrder("ADDED b", "ADDED c", "REMOVED b", "REMOVED c");
            if (items instanceof IList<String> list) {
                list.add("old");
                list.set(0, "new");
                withItems.expect("ADDED old", "REMOVED old", "ADDED new");
            }
            assertThat(items.removeItemListener(id)).isTrue();
        }
    }

    @Test
    default void aQueueThatStaysEmptyIsDestroyed() {
        String name = newName();
        client().getConfig().addQueueConfig(new QueueConfig(name + "*").setEmptyQueueTtl(1));
        IQueue<String> kept = client().getQueue(name + "-kept");
        IQueue<String> emptied = client().getQueue(name + "@emptied");
        kept.add("item");
        emptied.add("item");
        emptied.poll();

        Heard.soon()
                .untilAsserted(() -> assertThat(client().getDistributedObjects())
                        .extracting(DistributedObject::getName)
                        .filteredOn(each -> each.startsWith(name))
                        .containsExactly(kept.getName()));
        assertThat(kept.peek()).isEqualTo("item");
        assertThat(client().getQueue(emptied.getName()).add("again")).isTrue();
    }

    private <T> List<ICollection<T>> oneOfEach(Class<T> type) {
        String name = newName() + type.getSimpleName();
        return List.of(client().getList(name), client().getSet(name), client().getQueue(name));
    }

    private static String newName() {
        return "items-" + UUID.randomUUID();
    }
}
