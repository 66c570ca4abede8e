package io.filbert.cluster.table;

import java.util.List;
import java.util.UUID;

/**
 * What clients are told about the cluster. Both versions only rise, through merges too.
 *
 * @param members oldest first
 * @param owners by partition
 */
public record ClusterView(
        UUID clusterId,
        long hashSeed,
        int memberListVersion,
        List<ClusterMember> members,
        int partitionTableVersion,
        List<ClusterMember> owners) {}
