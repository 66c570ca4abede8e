package io.filbert.client.internal.map;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.net.Subscription;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.client.listener.EntryAddedListener;
import io.filbert.client.listener.EntryEvent;
import io.filbert.client.listener.EntryEventType;
import io.filbert.client.listener.EntryEvictedListener;
import io.filbert.client.listener.EntryExpiredListener;
import io.filbert.client.listener.EntryLoadedListener;
import io.filbert.client.listener.EntryMergedListener;
import io.filbert.client.listener.EntryRemovedListener;
import io.filbert.client.listener.EntryUpdatedListener;
import io.filbert.client.listener.MapClearedListener;
import io.filbert.client.listener.MapEvent;
import io.filbert.client.listener.MapEvictedListener;
import io.filbert.client.listener.MapListener;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A user's listener on a map, a multimap or one of their keys, with or without a predicate. */
final class EntrySubscription implements Subscription {
    private static final int COUNT_POSITION = Integer.BYTES + Frames.UUID_BYTES;

    private final ObjectCalls calls;
    private final byte @Nullable [] key;
    private final byte @Nullable [] predicate;
    private final boolean includeValue;

    /** By the protocol's bit for the type. */
    private final Map<Integer, Consumer<Message>> handlers = new HashMap<>();

    private record Change(
            String getName,
            EntryEventType getEventType,
            Object getKey,
            @Nullable Object getValue,
            @Nullable Object getOldValue,
            @Nullable Object getMergingValue)
            implements EntryEvent<Object, Object> {
        @Override
        public String toString() {
            return getEventType + " " + getKey + " in " + getName + ": " + getOldValue + " -> " + getValue;
        }
    }

    private record Emptying(String getName, EntryEventType getEventType, int getNumberOfEntriesAffected)
            implements MapEvent {}

    @SuppressWarnings({"unchecked", "rawtypes"}) // Only the user knows what the map holds.
    EntrySubscription(
            ObjectCalls calls,
            MapListener listener,
            byte @Nullable [] key,
            byte @Nullable [] predicate,
            boolean includeValue) {
        this.calls = calls;
        this.key = key;
        this.predicate = predicate;
        this.includeValue = includeValue;
        if (listener instanceof EntryAddedListener added) {
            onEntry(1, EntryEventType.ADDED, added::entryAdded);
        }
        if (listener instanceof EntryRemovedListener removed) {
            onEntry(2, EntryEventType.REMOVED, removed::entryRemoved);
        }
        if (listener instanceof EntryUpdatedListener updated) {
            onEntry(4, EntryEventType.UPDATED, updated::entryUpdated);
        }
        if (listener instanceof EntryEvictedListener evicted) {
            onEntry(8, EntryEventType.EVICTED, evicted::entryEvicted);
        }
        if (listener instanceof EntryExpiredListener expired) {
            onEntry(16, EntryEventType.EXPIRED, expired::entryExpired);
        }
        if (listener instanceof MapEvictedListener evicted) {
            onMap(32, EntryEventType.EVICT_ALL, evicted::mapEvicted);
        }
        if (listener instanceof MapClearedListener cleared) {
            onMap(64, EntryEventType.CLEAR_ALL, cleared::mapCleared);
        }
        if (listener instanceof EntryMergedListener merged) {
            onEntry(128, EntryEventType.MERGED, merged::entryMerged);
        }
        if (listener instanceof EntryLoadedListener loaded) {
            onEntry(512, EntryEventType.LOADED, loaded::entryLoaded);
        }
        if (handlers.isEmpty()) {
            throw new IllegalArgumentException("The listener implements no subinterface of MapListener");
        }
    }

    @Override
    public Call toRegister(boolean localOnly) {
        Call call = new Call(messageType());
        call.request.putBoolean(includeValue);
        if (isOnMap()) {
            call.request.putInt(handlers.keySet().stream().reduce(0, (some, bit) -> some | bit));
        }
        call.request.putBoolean(localOnly);
        MessageWriter request = calls.named(call).request;
        Stream.of(key, predicate).filter(Objects::nonNull).forEach(request::bytes);
        return call;
    }

    @Override
    public Call toRemove(UUID registration) {
        return calls.toRemove(
                isOnMap() ? MessageType.MAP_REMOVE_ENTRY_LISTENER : MessageType.MULTI_MAP_REMOVE_ENTRY_LISTENER,
                registration);
    }

    @Override
    public void onEvent(Message event) {
        Consumer<Message> handler = handlers.get(event.reader.fixedInt(0));
        if (handler != null) {
            calls.invoker.threads.deliver(event, () -> handler.accept(event));
        }
    }

    private boolean isOnMap() {
        return calls.service.equals(RemoteMaps.SERVICE);
    }

    private MessageType messageType() {
        if (!isOnMap()) {
            return key == null
                    ? MessageType.MULTI_MAP_ADD_ENTRY_LISTENER
                    : MessageType.MULTI_MAP_ADD_ENTRY_LISTENER_TO_KEY;
        }
        if (predicate == null) {
            return key == null ? MessageType.MAP_ADD_ENTRY_LISTENER : MessageType.MAP_ADD_ENTRY_LISTENER_TO_KEY;
        }
        return key == null
                ? MessageType.MAP_ADD_ENTRY_LISTENER_WITH_PREDICATE
                : MessageType.MAP_ADD_ENTRY_LISTENER_TO_KEY_WITH_PREDICATE;
    }

    private void onEntry(int bit, EntryEventType type, Consumer<EntryEvent<Object, Object>> listener) {
        handlers.put(
                bit,
                event -> listener.accept(new Change(
                        calls.name,
                        type,
                        calls.next(event),
                        calls.nextOrNull(event),
                        calls.nextOrNull(event),
                        calls.nextOrNull(event))));
    }

    private void onMap(int bit, EntryEventType type, Consumer<MapEvent> listener) {
        handlers.put(
                bit, event -> listener.accept(new Emptying(calls.name, type, event.reader.fixedInt(COUNT_POSITION))));
    }
}
