package io.filbert.client.query;

/** A condition on entries, which the members test. Only {@link Predicates} makes them. */
public interface Predicate<K, V> {}
