package io.filbert.cluster.table;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Decides where the partitions should be. It fills one replica index at a time, owners first. For each partition only
 * the members that share the fewest zones, then machines, with its earlier replicas are allowed. Among those it keeps
 * what is in place, then evens the load by the cheapest moves, along augmenting paths where no direct move is allowed
 * (an optimal semi-matching: Harvey, Ladner, Lovász and Tamir, 2003). Planning from a plan changes nothing.
 */
public final class Balancer {
    private static final int NOBODY = -1;
    private static final int STAY_COST = 0;
    private static final int NEEDED_COPY_COST = 1;
    private static final int SWAP_COST = 2;
    private static final int COPY_COST = 4;

    private final List<ClusterMember> members;
    private final int index;

    /** By partition, then member. */
    private final boolean[][] allowed;

    private final int[][] cost;
    private final int[] chosen;
    private final int[] load;

    /**
     * Plans every partition.
     *
     * @param members those that may hold partitions; at least one
     * @param full members that may keep what they hold but be given nothing more
     */
    public static List<ReplicaList> plan(
            List<ReplicaList> current, List<ClusterMember> members, Set<ClusterMember> full, int backupCount) {
        List<ReplicaList> plan = new ArrayList<>(Collections.nCopies(current.size(), ReplicaList.NONE));
        int replicaCount = Math.min(backupCount + 1, members.size());
        for (int index = 0; index <= backupCount; index++) {
            Balancer planner = new Balancer(members, index, current.size());
            for (int p = 0; p < current.size(); p++) {
                planner.price(p, current.get(p), plan.get(p), full, replicaCount);
            }
            planner.assign();
            planner.balance();
            for (int p = 0; p < current.size(); p++) {
                if (planner.chosen[p] != NOBODY) {
                    plan.set(p, plan.get(p).with(index, members.get(planner.chosen[p])));
                } else if (index == 0) {
                    plan.set(
                            p,
                            ReplicaList.NONE.with(
                                    0, Objects.requireNonNullElse(current.get(p).get(0), members.get(0))));
                }
            }
        }
        return plan;
    }

    private Balancer(List<ClusterMember> members, int index, int partitionCount) {
        this.members = members;
        this.index = index;
        this.allowed = new boolean[partitionCount][members.size()];
        this.cost = new int[partitionCount][members.size()];
        this.chosen = new int[partitionCount];
        this.load = new int[members.size()];
        Arrays.fill(chosen, NOBODY);
    }

    private void price(int p, ReplicaList current, ReplicaList earlier, Set<ClusterMember> full, int replicaCount) {
        boolean copyIsNeeded = index == 0
                && current.members().stream().filter(members::contains).count() < replicaCount;
        List<ClusterMember> neighbours = earlier.members();
        int[] overlap = new int[members.size()];
        int least = Integer.MAX_VALUE;
        for (int m = 0; m < members.size(); m++) {
            ClusterMember member = members.get(m);
            int held = current.heldFrom(member);
            boolean possible = !neighbours.contains(member) && (held <= index || !full.contains(member));
            overlap[m] = possible ? overlap(member, neighbours) : -1;
            least = possible ? Math.min(least, overlap[m]) : least;
            if (held == ReplicaList.MAX_LENGTH) {
                cost[p][m] = copyIsNeeded ? NEEDED_COPY_COST : COPY_COST;
            } else {
                cost[p][m] = held == index ? STAY_COST : SWAP_COST;
            }
        }
        for (int m = 0; m < members.size(); m++) {
            allowed[p][m] = overlap[m] == least;
        }
    }

    /** One shared zone outweighs any number of shared machines. */
    private static int overlap(ClusterMember member, List<ClusterMember> neighbours) {
        int overlap = 0;
        for (ClusterMember neighbour : neighbours) {
            overlap += member.zone().equals(neighbour.zone()) ? ReplicaList.MAX_LENGTH : 0;
            overlap += member.machine().equals(neighbour.machine()) ? 1 : 0;
        }
        return overlap;
    }

    private void assign() {
        for (int p = 0; p < chosen.length; p++) {
            for (int m = 0; m < load.length; m++) {
                if (allowed[p][m] && cost[p][m] == STAY_COST) {
                    move(p, m);
                }
            }
        }
        for (int p = 0; p < chosen.length; p++) {
            long best = Long.MAX_VALUE;
            if (chosen[p] == NOBODY) {
                int to = NOBODY;
                for (int m = 0; m < load.length; m++) {
                    long rank = rank(cost[p][m], p, m);
                    if (allowed[p][m] && rank < best) {
                        best = rank;
                        to = m;
                    }
                }
                if (to != NOBODY) {
                    move(p, to);
                }
            }
        }
    }

    /**
     * Orders the ways to give a partition to a member, best first: members below their share, cheap moves, light
     * members. The rest is scattered, so that one member's partitions have their backups on many others.
     */
    private long rank(int price, int p, int m) {
        long hasShare = load[m] >= chosen.length / load.length ? 1 : 0;
        long scatter = (((p * 0x9E3779B97F4A7C15L) ^ ((m + 1) * 0xC2B2AE3D27D4EB4FL)) * 0xD6E8FEB86659FD93L) >>> 48;
        return (hasShare << 60) | ((long) (price + COPY_COST) << 52) | ((long) load[m] << 16) | scatter;
    }

    private void balance() {
        boolean[] stuck = new boolean[load.length];
        while (true) {
            int heaviest = NOBODY;
            for (int m = 0; m < load.length; m++) {
                if (!stuck[m] && (heaviest == NOBODY || load[m] > load[heaviest])) {
                    heaviest = m;
                }
            }
            if (heaviest == NOBODY) {
                return;
            }
            stuck[heaviest] = !shedDirectly(heaviest) && !shedAlongPath(heaviest);
        }
    }

    private boolean shedDirectly(int from) {
        long best = Long.MAX_VALUE;
        int partition = NOBODY;
        int to = NOBODY;
        for (int p = 0; p < chosen.length; p++) {
            for (int m = 0; chosen[p] == from && m < load.length; m++) {
                if (allowed[p][m] && load[m] <= load[from] - 2) {
                    long rank = rank(cost[p][m] - cost[p][from], p, m);
                    if (rank < best) {
                        best = rank;
                        partition = p;
                        to = m;
                    }
                }
            }
        }
        if (to != NOBODY) {
            move(partition, to);
        }
        return to != NOBODY;
    }

    /** Searches breadth first for a chain of members that each pass one partition on, ending at a light one. */
    private boolean shedAlongPath(int from) {
        int[] reachedBy = new int[load.length];
        Arrays.fill(reachedBy, NOBODY);
        Deque<Integer> queue = new ArrayDeque<>(List.of(from));
        while (!queue.isEmpty()) {
            int giver = queue.remove();
            for (int p = 0; p < chosen.length; p++) {
                for (int m = 0; chosen[p] == giver && m < load.length; m++) {
                    if (!allowed[p][m] || m == from || reachedBy[m] != NOBODY) {
                        continue;
                    }
                    reachedBy[m] = p;
                    if (load[m] <= load[from] - 2) {
                        passAlong(reachedBy, from, m);
                        return true;
                    }
                    queue.add(m);
                }
            }
        }
        return false;
    }

    private void passAlong(int[] reachedBy, int from, int end) {
        int taker = end;
        while (taker != from) {
            int giver = chosen[reachedBy[taker]];
            move(reachedBy[taker], taker);
            taker = giver;
        }
    }

    private void move(int p, int to) {
        if (chosen[p] != NOBODY) {
            load[chosen[p]]--;
        }
        chosen[p] = to;
        load[to]++;
    }
}
