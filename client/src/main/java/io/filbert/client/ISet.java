package io.filbert.client;

import java.util.Set;

/** A set in the cluster. */
public interface ISet<E> extends Set<E>, ICollection<E> {}
