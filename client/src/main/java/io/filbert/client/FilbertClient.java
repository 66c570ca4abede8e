package io.filbert.client;

import io.filbert.client.cp.CPSubsystem;
import io.filbert.client.internal.cp.RemoteCp;
import io.filbert.client.internal.map.RemoteMaps;
import io.filbert.client.internal.object.RemoteObjects;
import io.filbert.client.internal.structure.RemoteFlakeIds;
import io.filbert.client.internal.structure.RemoteList;
import io.filbert.client.internal.structure.RemoteQueue;
import io.filbert.client.internal.structure.RemoteSet;
import io.filbert.client.internal.structure.RemoteTopic;
import io.filbert.client.listener.LifecycleListener;
import io.filbert.client.listener.MembershipListener;
import java.util.List;
import java.util.UUID;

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
    private final RemoteObjects objects;
    private final RemoteMaps maps;
    private final RemoteCp cp;

    FilbertClient(RemoteObjects objects, RemoteMaps maps) {
        this.objects = objects;
        cp = new RemoteCp(objects);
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
        return maps.get(name);
    }

    /** Returns the multimap of this name, which is created if need be. */
    public <K, V> MultiMap<K, V> getMultiMap(String name) {
        return maps.getMultiMap(name);
    }

    /** Returns the queue of this name, which is created if need be. */
    public <E> IQueue<E> getQueue(String name) {
        return objects.get(RemoteQueue.SERVICE, name, RemoteQueue<E>::new);
    }

    /** Returns the set of this name, which is created if need be. */
    public <E> ISet<E> getSet(String name) {
        return objects.get(RemoteSet.SERVICE, name, RemoteSet<E>::new);
    }

    /** Returns the list of this name, which is created if need be. */
    public <E> IList<E> getList(String name) {
        return objects.get(RemoteList.SERVICE, name, RemoteList<E>::new);
    }

    /** Returns the topic of this name, which is created if need be. */
    public <E> ITopic<E> getTopic(String name) {
        return objects.get(RemoteTopic.SERVICE, name, RemoteTopic<E>::new);
    }

    /** Returns the id generator of this name, which is created if need be. */
    public FlakeIdGenerator getFlakeIdGenerator(String name) {
        return objects.get(RemoteFlakeIds.SERVICE, name, RemoteFlakeIds::new);
    }

    /** Returns the counters, references, locks, semaphores and latches. */
    public CPSubsystem getCPSubsystem() {
        return cp;
    }

    /** Returns the objects that the cluster has, whichever client has created them. */
    public List<ObjectInfo> getDistributedObjects() {
        return objects.list();
    }

    /** Returns the members as the client has last heard of them, the oldest first. */
    public List<Member> getMembers() {
        return objects.invoker.members();
    }

    /** Adds a listener, and returns its id. */
    public UUID addMembershipListener(MembershipListener listener) {
        return objects.invoker.clusterListeners.add(listener);
    }

    /** Returns false if there is no such listener. */
    public boolean removeMembershipListener(UUID id) {
        return objects.invoker.clusterListeners.removeMembership(id);
    }

    /** Adds a listener, and returns its id. */
    public UUID addLifecycleListener(LifecycleListener listener) {
        return objects.invoker.clusterListeners.add(listener);
    }

    /** Returns false if there is no such listener. */
    public boolean removeLifecycleListener(UUID id) {
        return objects.invoker.clusterListeners.removeLifecycle(id);
    }

    /** Releases the CP structures' locks and permits, and closes the connections. Calls that are still in flight fail, and later ones throw {@link IllegalStateException}. */
    @Override
    public void close() {
        cp.close();
        objects.invoker.close();
    }
}
