package io.filbert.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hazelcast.collection.ItemEvent;
import com.hazelcast.collection.ItemListener;
import com.hazelcast.core.EntryAdapter;
import com.hazelcast.core.EntryEvent;
import com.hazelcast.core.EntryListener;
import com.hazelcast.map.MapEvent;
import com.hazelcast.map.impl.MapListenerAdapter;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.awaitility.core.ConditionFactory;

/** A listener that notes every event as a line, such as {@code UPDATED key old>new} or {@code CLEAR_ALL 3}. */
public final class Heard<K, V> extends MapListenerAdapter<K, V> {
    private final Queue<String> lines = new ConcurrentLinkedQueue<>();

    public static ConditionFactory soon() {
        return await().atMost(Duration.ofSeconds(30)).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(20));
    }

    @Override
    public void onEntryEvent(EntryEvent<K, V> event) {
        add(event.getEventType() + " " + event.getKey() + " " + event.getOldValue() + ">" + event.getValue());
    }

    @Override
    public void onMapEvent(MapEvent event) {
        add(event.getEventType() + " " + event.getNumberOfEntriesAffected());
    }

    /** Notes an item's event as a line such as {@code ADDED item}. */
    public <T> ItemListener<T> ofItems() {
        return new ItemListener<>() {
            @Override
            public void itemAdded(ItemEvent<T> event) {
                add(event.getEventType() + " " + event.getItem());
            }

            @Override
            public void itemRemoved(ItemEvent<T> event) {
                itemAdded(event);
            }
        };
    }

    /** For the structures that take only the older kind of listener. */
    public EntryListener<K, V> ofEntries() {
        return new EntryAdapter<>() {
            @Override
            public void onEntryEvent(EntryEvent<K, V> event) {
                Heard.this.onEntryEvent(event);
            }

            @Override
            public void onMapEvent(MapEvent event) {
                Heard.this.onMapEvent(event);
            }
        };
    }

    public void add(String line) {
        lines.add(line);
    }

    /** Waits for so many lines, and takes all that have come. */
    public List<String> take(int count) {
        soon().untilAsserted(() -> assertThat(lines).hasSizeGreaterThanOrEqualTo(count));
        List<String> taken = List.copyOf(lines);
        taken.forEach(line -> lines.remove());
        return taken;
    }

    public void expect(String... expected) {
        assertThat(take(expected.length)).containsExactly(expected);
    }
}
