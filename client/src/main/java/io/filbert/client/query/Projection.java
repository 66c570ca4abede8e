package io.filbert.client.query;

/** Makes a result of type {@code O} from each entry, on the members. Only {@link Projections} makes them. */
public interface Projection<I, O> {}
