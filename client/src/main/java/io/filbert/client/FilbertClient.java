package io.filbert.client;

import static java.util.Objects.requireNonNull;

import io.filbert.client.internal.map.RemoteMaps;

/**
 * A connection to a cluster of Filbert or Hazelcast members. It is thread-safe, and an application needs only one.
 *
 * <pre>{@code
 * try (FilbertClient client = FilbertClient.connect("127.0.0.1:5701")) {
 *     IMap<String, String> capitals = client.getMap("capitals");
 *     capitals.put("France", "Paris", Duration.ofMinutes(5));
 * }
 * }</pre>
 */
public final class FilbertClient implements AutoCloseable {
    private final RemoteMaps maps;

    FilbertClient(RemoteMaps maps) {
        this.maps = maps;
    }

    /**
     * Connects to the cluster {@code dev} with the default settings. See {@link ClientBuilder#addresses}.
     *
     * @throws UnavailableException if no member answers within 5 s
     */
    public static FilbertClient connect(String... addresses) {
        return builder().addresses(addresses).connect();
    }

    /** Returns a builder with the default settings. */
    public static ClientBuilder builder() {
        return new ClientBuilder();
    }

    /** Returns the map of this name, which is created if need be. */
    public <K, V> IMap<K, V> getMap(String name) {
        return maps.get(requireNonNull(name, "name"));
    }

    /** Closes the connections. Calls that are still in flight fail, and later ones throw {@link IllegalStateException}. */
    @Override
    public void close() {
        maps.close();
    }
}
