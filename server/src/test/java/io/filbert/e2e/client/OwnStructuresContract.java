package io.filbert.e2e.client;

import static io.filbert.e2e.client.OwnClients.join;
import static io.filbert.e2e.harness.Heard.soon;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.client.FilbertClient;
import io.filbert.client.FlakeIdGenerator;
import io.filbert.client.ICollection;
import io.filbert.client.IList;
import io.filbert.client.IMap;
import io.filbert.client.IQueue;
import io.filbert.client.ITopic;
import io.filbert.client.MultiMap;
import io.filbert.client.ObjectInfo;
import io.filbert.client.listener.ItemEvent;
import io.filbert.client.listener.ItemListener;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The structures beside maps through Filbert's client, whichever product the member is. Hazelcast's client checks the results. */
@EndToEnd
abstract class OwnStructuresContract {
    private FilbertClient client;
    private Client official;
    private String name;

    /** It has no constructor without parameters. */
    static final class Customer {
        final String name;
        final List<Integer> orders;

        Customer(String name, List<Integer> orders) {
            this.name = name;
            this.orders = orders;
        }
    }

    abstract MemberProcess member();

    @BeforeAll
    void connect() {
        client =
                OwnClients.builder(member()).callTimeout(Duration.ofSeconds(20)).connect();
        official = Client.smart(member());
    }

    @BeforeEach
    void chooseName() {
        name = "own-" + UUID.randomUUID() + "@home";
    }

    @AfterAll
    void disconnect() {
        official.instance().getDistributedObjects().stream()
                .filter(object -> object.getName().endsWith("@home"))
                .forEach(object -> object.destroy());
        client.close();
        official.close();
    }

    @Test
    void queuesSetsAndListsAreCollectionsThatTellTheirListeners() {
        List<ICollection<String>> all = List.of(client.getQueue(name), client.getSet(name), client.getList(name));
        for (ICollection<String> items : all) {
            List<String> heard = new CopyOnWriteArrayList<>();
            UUID id = items.addItemListener(
                    new ItemListener<>() {
                        @Override
                        public void itemAdded(ItemEvent<String> event) {
                            heard.add("+" + event.getItem());
                        }

                        @Override
                        public void itemRemoved(ItemEvent<String> event) {
                            heard.add("-" + event.getItem());
                        }
                    },
                    true);
            assertThat(items.isEmpty()).isTrue();
            assertThat(items.add("a")).isTrue();
            assertThat(items.remove("a")).isTrue();
            soon().untilAsserted(() -> assertThat(heard).containsExactly("+a", "-a"));
            assertThat(items.removeItemListener(id)).isTrue();

            assertThat(items.addAll(List.of("a", "b", "c", "d", "e"))).isTrue();
            assertThat(items.containsAll(List.of("a", "e"))).isTrue();
            assertThat(items.removeAll(List.of("a", "x"))).isTrue();
            assertThat(items.retainAll(List.of("b", "c", "d"))).isTrue();
            assertThat(items.removeIf("d"::equals)).isTrue();
            assertThat(items.contains("d")).isFalse();
            assertThat(items.size()).isEqualTo(2);
            assertThat(items.stream().toList()).containsExactlyInAnyOrder("b", "c");
        }
        assertThat(official.instance().getQueue(name).toArray()).containsExactly("b", "c");
        assertThat(official.instance().getSet(name).toArray()).containsExactlyInAnyOrder("b", "c");
        assertThat(official.instance().getList(name).toArray()).containsExactly("b", "c");
        assertThat(client.getSet(name).add("b")).isFalse();
        all.forEach(ICollection::clear);
        assertThat(all).allMatch(ICollection::isEmpty);

        assertThat(client.getDistributedObjects()).contains(new ObjectInfo("hz:impl:setService", name));
        client.getSet(name).destroy();
        assertThat(client.getDistributedObjects()).doesNotContain(new ObjectInfo("hz:impl:setService", name));
    }

    @Test
    void aListHasPositions() {
        IList<String> list = client.getList(name);
        list.addAll(List.of("a", "d"));
        list.add(1, "b");
        list.addAll(2, List.of("c", "a"));

        assertThat(list.set(4, "e")).isEqualTo("d");
        assertThat(list.remove(2)).isEqualTo("c");
        assertThat(List.of(list.get(1), list.indexOf("a"), list.lastIndexOf("a")))
                .isEqualTo(List.of("b", 0, 2));
        assertThat(list.subList(1, 3)).containsExactly("b", "a");
        assertThat(list.listIterator(3).next()).isEqualTo("e");
        assertThatThrownBy(() -> list.get(4)).isInstanceOf(IndexOutOfBoundsException.class);
    }

    @Test
    void aTakeWaitsAndLosesNoItemToAnInterrupt() throws Exception {
        IQueue<Integer> queue = client.getQueue(name);
        assertThat(queue.poll(10, MILLISECONDS)).isNull();
        assertThatThrownBy(queue::element).isInstanceOf(NoSuchElementException.class);

        FutureTask<Integer> interrupted = new FutureTask<>(queue::take);
        waiting(interrupted).interrupt();
        assertThatThrownBy(interrupted::get).hasCauseInstanceOf(InterruptedException.class);

        FutureTask<Integer> served = new FutureTask<>(queue::take);
        waiting(served);
        queue.put(1);
        assertThat(served.get()).isOne();

        queue.addAll(List.of(2, 3, 4));
        List<Integer> drained = new ArrayList<>();
        assertThat(queue.drainTo(drained, 2)).isEqualTo(2);
        assertThat(drained).containsExactly(2, 3);
        assertThat(queue.peek()).isEqualTo(4);
        assertThat(queue.remainingCapacity()).isEqualTo(Integer.MAX_VALUE - 1);
    }

    @Test
    void aTopicReachesBothClients() {
        ITopic<String> topic = client.getTopic(name);
        List<String> ours = new CopyOnWriteArrayList<>();
        List<String> theirs = new CopyOnWriteArrayList<>();
        UUID id = topic.addMessageListener(message -> ours.add(message.getMessageObject()));
        official.instance()
                .<String>getTopic(name)
                .addMessageListener(message -> theirs.add(message.getMessageObject()));

        topic.publish("a");
        join(topic.publishAsync("b"));
        topic.publishAll(List.of("c", "d"));
        official.instance().getTopic(name).publish("e");

        soon().untilAsserted(() ->
                assertThat(ours).containsExactly("a", "b", "c", "d", "e").isEqualTo(theirs));
        assertThat(topic.removeMessageListener(id)).isTrue();
    }

    @Test
    void aMultiMapHasValuesLocksAndListeners() {
        MultiMap<String, Integer> tags = client.getMultiMap(name);
        Notes notes = new Notes();
        tags.addEntryListener(notes, "a", true);
        assertThat(List.of(tags.put("a", 1), tags.put("a", 1), tags.put("b", 2), tags.put("b", 3)))
                .containsExactly(true, false, true, true);

        assertThat(tags.get("b")).containsExactlyInAnyOrder(2, 3);
        assertThat(official.instance().getMultiMap(name).get("b")).containsExactlyInAnyOrder(2, 3);
        assertThat(List.of(tags.size(), tags.valueCount("b"))).containsExactly(3, 2);
        assertThat(List.of(tags.containsKey("a"), tags.containsValue(3), tags.containsEntry("a", 3)))
                .containsExactly(true, true, false);
        assertThat(tags.keySet()).containsExactlyInAnyOrder("a", "b");
        assertThat(tags.values()).containsExactlyInAnyOrder(1, 2, 3);
        assertThat(tags.entrySet()).isEqualTo(Set.of(Map.entry("a", 1), Map.entry("b", 2), Map.entry("b", 3)));

        tags.lock("a");
        assertThat(official.instance().getMultiMap(name).tryLock("a")).isFalse();
        assertThat(tags.remove("a", 1)).isTrue();
        tags.unlock("a");
        assertThat(tags.isLocked("a")).isFalse();
        assertThat(tags.remove("b")).containsExactlyInAnyOrder(2, 3);
        notes.expect("ADDED a null>1", "REMOVED a 1>null");
    }

    @Test
    void idsAreUniqueAcrossBatchesAndClients() {
        FlakeIdGenerator ours = client.getFlakeIdGenerator(name);
        var theirs = official.instance().getFlakeIdGenerator(name);

        assertThat(LongStream.range(0, 700).map(i -> i % 2 == 0 ? ours.newId() : theirs.newId()))
                .doesNotHaveDuplicates();
    }

    @Test
    void bothClientsWriteAPlainClassAlike() {
        Customer ada = new Customer("Ada", new ArrayList<>(List.of(1, 2)));
        official.map(name).set("theirs", ada);
        IMap<String, Customer> map = client.getMap(name);
        map.set("ours", ada);

        assertThat(map.get("theirs")).usingRecursiveComparison().isEqualTo(ada);
        assertThat(official.map(name).get("ours")).usingRecursiveComparison().isEqualTo(ada);
    }

    @Test
    void aWriteOutwaitsItsTimeOutBehindALock() {
        official.map(name).lock("k", 3, SECONDS);
        try (FilbertClient hasty =
                OwnClients.builder(member()).callTimeout(Duration.ofSeconds(1)).connect()) {
            hasty.getMap(name).set("k", "written");
        }
        assertThat(official.map(name).get("k")).isEqualTo("written");
    }

    static Thread waiting(Runnable task) {
        Thread thread = new Thread(task);
        thread.start();
        soon().until(() -> thread.getState() == Thread.State.WAITING);
        return thread;
    }
}
