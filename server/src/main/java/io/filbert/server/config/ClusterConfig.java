package io.filbert.server.config;

import io.filbert.cluster.port.OnSplit;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * How members share partitions and watch each other.
 *
 * @param maxNoHeartbeat how long a member may be silent before it is dropped
 * @param attributes the {@code member-attributes}, which clients can read
 * @param protections the split-brain rules that are on, by name, for the map blocks that clients add
 */
public record ClusterConfig(
        int partitionCount,
        Duration maxNoHeartbeat,
        OnSplit onSplit,
        GroupType groupType,
        Map<String, String> attributes,
        Map<String, SplitBrainProtection> protections) {

    public ClusterConfig {
        attributes = Collections.unmodifiableMap(new LinkedHashMap<>(attributes));
        protections = Map.copyOf(protections);
    }

    /** What backups are kept apart by. Under every type they prefer other hosts. */
    public enum GroupType {
        PER_MEMBER(""),
        HOST_AWARE(""),
        ZONE_AWARE("hazelcast.partition.group.zone"),
        NODE_AWARE("hazelcast.partition.group.node"),
        PLACEMENT_AWARE("hazelcast.partition.group.placement");

        /** The member attribute that names the group, or "". */
        public final String attribute;

        GroupType(String attribute) {
            this.attribute = attribute;
        }
    }

    /** Whether the file leaves it to Kubernetes to name this member's group. */
    public boolean lacksGroup() {
        return !groupType.attribute.isEmpty() && !attributes.containsKey(groupType.attribute);
    }
}
