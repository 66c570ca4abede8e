package io.filbert.cluster.table;

import io.filbert.wire.Shared;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * One life of a member. A process that is dropped and rejoins keeps its {@code node} and takes a new {@code id}.
 *
 * @param id the UUID that clients see
 * @param node names the process in views and on links
 * @param host with {@code port}, the address for clients and peer links
 * @param machine members with equal values share a host, so backups avoid them
 * @param zone members with equal values share a zone; empty without partition groups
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
        Release release) {
    public ClusterMember {
        attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
    }

    public ClusterMember withId(UUID newId) {
        return new ClusterMember(newId, node, host, port, machine, zone, attributes, release);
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
