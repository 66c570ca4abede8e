package io.filbert.cluster.table;

import java.util.List;
import java.util.UUID;

/**
 * What clients and operators are told about the cluster. Both versions only rise, through merges too.
 *
 * @param members oldest first
 * @param owners by partition
 * @param absent dropped members for which some partition waits
 * @param level the wire level in force
 */
public record ClusterView(
        UUID clusterId,
        long hashSeed,
        int memberListVersion,
        List<ClusterMember> members,
        int partitionTableVersion,
        List<ClusterMember> owners,
        List<ClusterMember> absent,
        int level) {}
