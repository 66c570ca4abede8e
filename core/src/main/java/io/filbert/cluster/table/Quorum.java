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

    /** Exactly half is enough with the oldest member. So are any voters, if all the others are known to be dead. */
    public boolean isMetBy(Collection<ClusterMember> voters, Collection<UUID> deadNodes) {
        for (List<ClusterMember> configuration : configurations) {
            long votes = configuration.stream().filter(voters::contains).count();
            boolean majority = 2 * votes > configuration.size()
                    || (2 * votes == configuration.size() && voters.contains(configuration.get(0)));
            if (!majority
                    && !configuration.stream().allMatch(m -> voters.contains(m) || deadNodes.contains(m.node()))) {
                return false;
            }
        }
        return true;
    }
}
