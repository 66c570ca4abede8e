package io.filbert.client.query;

/** Makes one result of type {@code R} from entries, on the members. Only {@link Aggregators} makes them. */
public interface Aggregator<I, R> {}
