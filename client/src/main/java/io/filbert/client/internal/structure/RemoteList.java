package io.filbert.client.internal.structure;

import io.filbert.client.IList;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.protocol.MessageType;
import java.util.Collection;
import java.util.List;
import java.util.ListIterator;
import java.util.Objects;

/** An {@link IList}. */
public final class RemoteList<E> extends RemoteCollection<E> implements IList<E> {
    public static final String SERVICE = "hz:impl:listService";

    public RemoteList(ObjectCalls calls) {
        super(calls, "LIST", MessageType.LIST_GET_ALL);
    }

    @Override
    public boolean add(E item) {
        return calls.isTrue(calls.atHome(MessageType.LIST_ADD).add(calls.value(item)));
    }

    @Override
    public void add(int index, E item) {
        invoker.call(at(MessageType.LIST_ADD_WITH_INDEX, index).add(calls.value(item)));
    }

    @Override
    public boolean addAll(int index, Collection<? extends E> items) {
        return calls.isTrue(calls.withValues(at(MessageType.LIST_ADD_ALL_WITH_INDEX, index), items));
    }

    @Override
    public E get(int index) {
        return calls.next(invoker.call(at(MessageType.LIST_GET, index).reading()));
    }

    @Override
    public E set(int index, E item) {
        return calls.next(invoker.call(at(MessageType.LIST_SET, index).add(calls.value(item))));
    }

    @Override
    public E remove(int index) {
        return calls.next(invoker.call(at(MessageType.LIST_REMOVE_WITH_INDEX, index)));
    }

    @Override
    public int indexOf(Object item) {
        return calls.intOf(
                calls.atHome(MessageType.LIST_INDEX_OF).add(calls.value(item)).reading());
    }

    @Override
    public int lastIndexOf(Object item) {
        return calls.intOf(calls.atHome(MessageType.LIST_LAST_INDEX_OF)
                .add(calls.value(item))
                .reading());
    }

    @Override
    public ListIterator<E> listIterator() {
        return copy().listIterator();
    }

    @Override
    public ListIterator<E> listIterator(int index) {
        return copy().listIterator(index);
    }

    @Override
    public List<E> subList(int from, int to) {
        Objects.checkFromToIndex(from, to, Integer.MAX_VALUE);
        return calls.listOf(
                calls.atHome(MessageType.LIST_SUB, fixed -> fixed.putInt(from).putInt(to))
                        .reading());
    }

    private Call at(MessageType type, int index) {
        Objects.checkIndex(index, Integer.MAX_VALUE);
        return calls.atHome(type, fixed -> fixed.putInt(index));
    }
}
