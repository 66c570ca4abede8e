package io.filbert.e2e.contract;

import static io.filbert.e2e.contract.Samples.entries;
import static io.filbert.e2e.harness.Heard.soon;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.config.NearCacheConfig;
import com.hazelcast.core.DistributedObject;
import com.hazelcast.core.DistributedObjectEvent;
import com.hazelcast.core.DistributedObjectListener;
import com.hazelcast.map.IMap;
import com.hazelcast.map.listener.EntryRemovedListener;
import com.hazelcast.topic.ITopic;
import com.hazelcast.topic.Message;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Heard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Listeners, near caches and topics. That an event does not come is shown by a later one of its partition. */
interface EventContract extends ContractTarget {
    @Test
    default void eachChangeHasItsEventAndItsOldValue() {
        IMap<String, String> map = newMap();
        Heard<String, String> heard = new Heard<>();
        map.addEntryListener(heard, true);
        map.put("k", "a");
        map.put("k", "a");
        map.putIfAbsent("k", "x");
        map.replace("k", "x", "y");
        map.remove("k", "x");
        map.replace("k", "b");
        map.remove("k");
        map.remove("k");
        map.set("k", "c");
        map.evict("k");
        map.put("k", "d", 1, SECONDS);
        soon().until(() -> !map.containsKey("k"));
        heard.expect(
                "ADDED k null>a",
                "UPDATED k a>a",
                "UPDATED k a>b",
                "REMOVED k b>null",
                "ADDED k null>c",
                "EVICTED k c>null",
                "ADDED k null>d",
                "EXPIRED k d>null");
    }

    @Test
    default void aNewTimeToLiveIsNoEvent() {
        IMap<String, String> map = newMap();
        Heard<String, String> heard = new Heard<>();
        map.addEntryListener(heard, true);
        map.put("k", "a");
        map.setTtl("k", 1, HOURS);
        map.remove("k");
        heard.expect("ADDED k null>a", "REMOVED k a>null");
    }

    @Test
    default void eachListenerGetsOnlyTheKeysTypesAndValuesThatItAsksFor() {
        IMap<Object, String> map = newMap();
        Heard<Object, String> bare = new Heard<>();
        Heard<Object, String> ofKey = new Heard<>();
        Heard<Object, String> removals = new Heard<>();
        map.addEntryListener(bare, false);
        map.addEntryListener(ofKey, 1, true);
        map.addEntryListener((EntryRemovedListener<Object, String>) removals::onEntryEvent, true);
        map.put(1L, "another key");
        bare.expect("ADDED 1 null>null");
        map.put(1, "a");
        map.put(1, "b");
        map.remove(1);
        bare.expect("ADDED 1 null>null", "UPDATED 1 null>null", "REMOVED 1 null>null");
        ofKey.expect("ADDED 1 null>a", "UPDATED 1 a>b", "REMOVED 1 b>null");
        removals.expect("REMOVED 1 b>null");
        map.clear();
        ofKey.expect("CLEAR_ALL 1");
    }

    @Test
    default void pipelinedChangesAreHeardOnceAndInOrderPerKey() {
        IMap<Integer, Integer> map = newMap();
        Heard<Integer, Integer> heard = new Heard<>();
        map.addEntryListener(heard, true);
        List<CompletableFuture<?>> puts = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            puts.add(map.putAsync(i % 50, i / 50).toCompletableFuture());
        }
        puts.forEach(CompletableFuture::join);
        Map<String, List<String>> byKey = heard.take(2000).stream().collect(groupingBy(line -> line.split(" ", -1)[1]));
        assertThat(byKey).hasSize(50);
        byKey.forEach((key, lines) -> assertThat(lines)
                .isEqualTo(IntStream.range(0, 40)
                        .mapToObj(i -> i == 0 ? "ADDED " + key + " null>0" : "UPDATED " + key + " " + (i - 1) + ">" + i)
                        .toList()));
    }

    @Test
    default void clearAndEvictAllAreOneEventEachWithTheirCount() {
        IMap<Integer, String> map = newMap();
        Heard<Integer, String> heard = new Heard<>();
        map.addEntryListener(heard, true);
        map.clear();
        map.putAll(entries(0, 500));
        assertThat(heard.take(500)).hasSize(500).allMatch(line -> line.startsWith("ADDED"));
        map.clear();
        heard.expect("CLEAR_ALL 500");
        map.putAll(entries(0, 70));
        assertThat(heard.take(70)).hasSize(70);
        map.evictAll();
        heard.expect("EVICT_ALL 70");
    }

    @Test
    default void aRemovedListenerHearsNoMore() {
        IMap<String, String> map = newMap();
        Heard<String, String> heard = new Heard<>();
        UUID id = map.addEntryListener(heard, true);
        assertThat(map.removeEntryListener(id)).isTrue();
        assertThat(map.removeEntryListener(id)).isFalse();
        map.put("k", "a");
        map.addEntryListener(heard, false);
        map.remove("k");
        heard.expect("REMOVED k null>null");
    }

    @Test
    default void anObjectIsCreatedOnceAndDestroyedOnce() {
        String name = "object-" + UUID.randomUUID();
        Heard<Void, Void> heard = new Heard<>();
        UUID id = client().addDistributedObjectListener(new DistributedObjectListener() {
            @Override
            public void distributedObjectCreated(DistributedObjectEvent event) {
                if (event.getObjectName().equals(name)) {
                    heard.add(event.getEventType() + " " + event.getServiceName());
                }
            }

            @Override
            public void distributedObjectDestroyed(DistributedObjectEvent event) {
                distributedObjectCreated(event);
            }
        });
        try (Client other = newClient()) {
            DistributedObject map = other.map(name);
            heard.expect("CREATED hz:impl:mapService");
            DistributedObject topic = other.instance().getTopic(name);
            heard.expect("CREATED hz:impl:topicService");
            assertThat(client().getMap(name).size()).isZero();
            assertThat(client().getDistributedObjects())
                    .filteredOn(object -> object.getName().equals(name))
                    .extracting(DistributedObject::getServiceName)
                    .containsExactlyInAnyOrder("hz:impl:mapService", "hz:impl:topicService");
            topic.destroy();
            heard.expect("DESTROYED hz:impl:topicService");
            map.destroy();
            heard.expect("DESTROYED hz:impl:mapService");
            assertThat(other.instance().getDistributedObjects())
                    .noneMatch(object -> object.getName().equals(name));
        } finally {
            assertThat(client().removeDistributedObjectListener(id)).isTrue();
        }
    }

    @Test
    default void aTopicDeliversItsMessagesInOrder() throws Exception {
        // On several members, some of these belong to another one.
        for (int i = 0; i < 6; i++) {
            ITopic<Integer> topic = client().getTopic("topic-" + i);
            List<Message<Integer>> messages = new CopyOnWriteArrayList<>();
            topic.publish(-1);
            UUID id = topic.addMessageListener(messages::add);
            long before = System.currentTimeMillis();
            topic.publish(0);
            topic.publishAll(IntStream.range(1, 50).boxed().toList());
            topic.publishAsync(50).toCompletableFuture().join();
            soon().untilAsserted(() -> assertThat(messages)
                    .extracting(Message::getMessageObject)
                    .isEqualTo(IntStream.rangeClosed(0, 50).boxed().toList()));
            assertThat(messages.get(0).getPublishTime()).isBetween(before, System.currentTimeMillis());
            assertThat(messages.get(0).getPublishingMember())
                    .isIn(client().getCluster().getMembers());
            assertThat(topic.removeMessageListener(id)).isTrue();
            topic.destroy();
        }
    }

    @Test
    default void aNearCacheServesReadsAndFollowsAnotherClientsChanges() {
        IMap<Integer, String> map = newMap();
        map.putAll(entries(0, 100));
        try (Client reader = Client.connect(clientConfig().addNearCacheConfig(new NearCacheConfig(map.getName())))) {
            IMap<Integer, String> cached = reader.map(map.getName());
            Runnable agreesFromItsCache = () -> soon().untilAsserted(() -> {
                long misses = cached.getLocalMapStats().getNearCacheStats().getMisses();
                IntStream.range(0, 100)
                        .forEach(key -> assertThat(cached.get(key)).isEqualTo(map.get(key)));
                assertThat(cached.getLocalMapStats().getNearCacheStats().getMisses())
                        .isEqualTo(misses);
            });
            agreesFromItsCache.run();
            IntStream.range(0, 20).forEach(key -> map.set(key, "changed"));
            map.delete(20);
            map.evict(21);
            map.put(22, "brief", 1, SECONDS);
            soon().until(() -> !map.containsKey(22));
            agreesFromItsCache.run();
            map.evictAll();
            agreesFromItsCache.run();
            map.putAll(entries(0, 100));
            agreesFromItsCache.run();
            map.clear();
            agreesFromItsCache.run();
        }
    }
}
