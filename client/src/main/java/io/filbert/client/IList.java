package io.filbert.client;

import java.util.List;

/** A list in the cluster. {@code subList} and {@code listIterator} return read-only copies. */
public interface IList<E> extends List<E>, ICollection<E> {}
