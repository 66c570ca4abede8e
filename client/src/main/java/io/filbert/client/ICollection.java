package io.filbert.client;

import io.filbert.client.listener.ItemListener;
import java.util.Collection;
import java.util.UUID;

/**
 * A collection in the cluster. Items are never null. They are copied, and compared by their serialized bytes. An iterator
 * runs over a read-only copy of all the items.
 */
public interface ICollection<E> extends Collection<E>, DistributedObject {
    /** Adds a listener, and returns its id. Without {@code includeValue} its events have no item. */
    UUID addItemListener(ItemListener<E> listener, boolean includeValue);

    /** Returns false if there is no such listener. */
    boolean removeItemListener(UUID id);
}
