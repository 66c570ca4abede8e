package io.filbert.cluster.table;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;

/**
 * Whose votes a new table needs: a majority of the last table that is known to be committed, and of each one accepted
 * since, which may be in force elsewhere. This is dynamic linear voting (Jajodia and Mutchler, 1990), with the record of
 * ambiguous attempts of Yeger Lotem, Keidar and Dolev (1997). Immutable.
 *
 * @param configurations the distinct member lists of those tables, each with its oldest member first
 */
public record Quorum(List<List<ClusterMember>> configurations) {
    public static final Quorum NONE = new Quorum(List.of());

    public Quorum plus(List<ClusterMember> configuration) {
        List<List<ClusterMember>> more = new ArrayList<>(configurations);
        more.remove(configuration);
        more.add(configuration);
        return new Quorum(List.copyOf(more));
    }

    /** Everybody in any configuration. */
    public List<ClusterMember> members() {
        return configurations.stream().flatMap(List::stream).distinct().toList();
    }

    /** Whether every process that has stood for a member here is known to be dead. */
    public boolean isDead(ClusterMember member, Collection<UUID> deadNodes) {
        return configurations.stream()
                .flatMap(List::stream)
                .filter(member::equals)
                .allMatch(m -> deadNodes.contains(m.node()));
    }

    /**
     * Members that are known to be dead are struck off, and exactly half of the rest is enough with their oldest. Two
     * sides cannot both pass, even if they know of different deaths: neither strikes off a voter of the other.
     * A member that has restarted is struck off too, and has no vote, since another side may know of its death.
     */
    public boolean isMetBy(
            Collection<ClusterMember> voters, Collection<ClusterMember> restarted, Collection<UUID> deadNodes) {
        for (List<ClusterMember> configuration : configurations) {
            List<ClusterMember> rest = configuration.stream()
                    .filter(m -> voters.contains(m) || !(restarted.contains(m) || deadNodes.contains(m.node())))
                    .toList();
            long votes = rest.stream().filter(voters::contains).count();
            if (2 * votes < rest.size() || (votes > 0 && 2 * votes == rest.size() && !voters.contains(rest.get(0)))) {
                return false;
            }
        }
        return true;
    }
}
