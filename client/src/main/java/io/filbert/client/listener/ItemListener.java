package io.filbert.client.listener;

/** Hears of a collection's changes, in their order and on one of the client's event threads. */
public interface ItemListener<E> {
    /** An item was added. */
    void itemAdded(ItemEvent<E> event);

    /** An item was removed. */
    void itemRemoved(ItemEvent<E> event);
}
