package io.filbert.cluster.table;

import io.filbert.wire.Shared;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One life of a member. A process that is dropped and rejoins keeps its {@code node} and takes a new {@code id}. One
 * that restarts from its disk keeps its {@code id} and takes a new {@code node}.
 *
 * @param id the UUID that clients see
 * @param node names the process in views and on links
 * @param host with {@code port}, the address for clients and peer links
 * @param machine members with equal values share a host, so backups avoid them
 * @param zone members with equal values share a zone; empty without partition groups
 * @param directory names its stored data through all its lives; null without persistence or warm restart
 * @param hasImageOnly it has a warm restart and no log, so a crash ends its entries
 */
@Shared
public record ClusterMember(
        UUID id,
        UUID node,
        String host,
        int port,
        String machine,
        String zone,
        Map<String, String> attributes,
        Release release,
        @Nullable UUID directory,
        boolean hasImageOnly) {
    public ClusterMember {
        attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
    }

    public ClusterMember withId(UUID newId) {
        return new ClusterMember(newId, node, host, port, machine, zone, attributes, release, directory, hasImageOnly);
    }

    /** Whether it keeps its votes and its entries through a restart. */
    public boolean isPersistent() {
        return directory != null;
    }

    /** Whether its entries outlive a crash. */
    public boolean hasLog() {
        return directory != null && !hasImageOnly;
    }

    /** Whether the two are one life of one process. */
    public boolean isSameProcess(ClusterMember other) {
        return equals(other) && node.equals(other.node);
    }

    /** Two processes cannot have one address, so a new one there proves the old one dead. */
    public boolean hasAddressOf(ClusterMember other) {
        return host.equals(other.host) && port == other.port;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ClusterMember member && id.equals(member.id);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }

    @Override
    public String toString() {
        return host + ":" + port + " (" + id + ")";
    }
}
