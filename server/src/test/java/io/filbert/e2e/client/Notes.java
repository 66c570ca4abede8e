package io.filbert.e2e.client;

import io.filbert.client.listener.EntryAdapter;
import io.filbert.client.listener.EntryEvent;
import io.filbert.client.listener.MapEvent;
import io.filbert.e2e.harness.Heard;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Notes the events of Filbert's own client as {@link Heard} does those of Hazelcast's. */
final class Notes extends EntryAdapter<Object, Object> {
    final Set<String> threads = ConcurrentHashMap.newKeySet();

    private final Heard<Object, Object> heard = new Heard<>();

    void expect(String... lines) {
        heard.expect(lines);
    }

    @Override
    public void onEntryEvent(EntryEvent<Object, Object> event) {
        threads.add(Thread.currentThread().getName());
        heard.add(event.getEventType() + " " + event.getKey() + " " + event.getOldValue() + ">" + event.getValue());
    }

    @Override
    public void onMapEvent(MapEvent event) {
        heard.add(event.getEventType() + " " + event.getNumberOfEntriesAffected());
    }
}
