package io.filbert.client.internal.structure;

import static java.util.Objects.requireNonNull;

import io.filbert.client.ICollection;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.object.Listening;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.client.internal.object.RemoteObject;
import io.filbert.client.listener.ItemEvent;
import io.filbert.client.listener.ItemListener;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageType;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterator;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** What queues, sets and lists have in common. Their messages differ only in the first word of their names. */
abstract class RemoteCollection<E> extends RemoteObject implements ICollection<E> {
    private static final int ADDED = 1;

    private final String kind;
    private final MessageType getAll;

    RemoteCollection(ObjectCalls calls, String kind, MessageType getAll) {
        super(calls);
        this.kind = kind;
        this.getAll = getAll;
    }

    @Override
    public int size() {
        return calls.intOf(call("SIZE").reading());
    }

    @Override
    public boolean isEmpty() {
        return calls.isTrue(call("IS_EMPTY").reading());
    }

    @Override
    public boolean contains(Object item) {
        return calls.isTrue(call("CONTAINS").add(calls.value(item)).reading());
    }

    @Override
    public boolean containsAll(Collection<?> items) {
        return calls.isTrue(calls.withValues(call("CONTAINS_ALL"), items).reading());
    }

    @Override
    public boolean addAll(Collection<? extends E> items) {
        return !items.isEmpty() && calls.isTrue(calls.withValues(call("ADD_ALL"), items));
    }

    @Override
    public boolean remove(Object item) {
        return calls.isTrue(call("REMOVE").add(calls.value(item)));
    }

    @Override
    public boolean removeAll(Collection<?> items) {
        return calls.isTrue(calls.withValues(call("COMPARE_AND_REMOVE_ALL"), items));
    }

    @Override
    public boolean removeIf(Predicate<? super E> test) {
        return removeAll(copy().stream().filter(test).toList());
    }

    @Override
    public boolean retainAll(Collection<?> items) {
        return calls.isTrue(calls.withValues(call("COMPARE_AND_RETAIN_ALL"), items));
    }

    @Override
    public void clear() {
        invoker.call(call("CLEAR"));
    }

    @Override
    public Iterator<E> iterator() {
        return copy().iterator();
    }

    @Override
    public Object[] toArray() {
        return copy().toArray();
    }

    @Override
    public <T> T[] toArray(T[] array) {
        return copy().toArray(array);
    }

    @Override
    public UUID addItemListener(ItemListener<E> listener, boolean includeValue) {
        requireNonNull(listener, "listener");
        Consumer<Message> handler = event -> {
            ItemEvent<E> item = new ItemEvent<>(calls.name, calls.<E>nextOrNull(event));
            if (event.reader.fixedInt(Frames.UUID_BYTES) == ADDED) {
                listener.itemAdded(item);
            } else {
                listener.itemRemoved(item);
            }
        };
        return new Listening(calls, type("ADD_LISTENER"), type("REMOVE_LISTENER"), List.of(includeValue), handler)
                .begin();
    }

    @Override
    public boolean removeItemListener(UUID id) {
        return Listening.end(calls, id);
    }

    /** The default would ask for the size apart from the items, and fail if that has changed in between. */
    @Override
    public Spliterator<E> spliterator() {
        return copy().spliterator();
    }

    final List<E> copy() {
        return calls.listOf(calls.atHome(getAll).reading());
    }

    private Call call(String verb) {
        return calls.atHome(type(verb));
    }

    private MessageType type(String verb) {
        return MessageType.valueOf(kind + "_" + verb);
    }
}
