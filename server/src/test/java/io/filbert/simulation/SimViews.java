package io.filbert.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * The failure detector. Members are told the view of their group, each after a delay of its own, so views come late,
 * are skipped and overlap. Every process starts in group 0.
 */
final class SimViews {
    private final World world;

    /** In order of seniority, which decides who coordinates. */
    private final List<SimMember> known = new ArrayList<>();

    private final Map<SimMember, Integer> groups = new HashMap<>();
    private final Map<SimMember, List<UUID>> latest = new HashMap<>();
    private final Set<SimMember> unaware = new HashSet<>();
    private int lastGroup;

    SimViews(World world) {
        this.world = world;
    }

    void add(SimMember member, boolean alone) {
        known.add(member);
        groups.put(member, alone ? ++lastGroup : 0);
        announce();
    }

    void remove(SimMember member) {
        known.remove(member);
        announce();
    }

    /** Moves members into a group of their own. Unless told, they keep the view that they had. */
    void separate(List<SimMember> members, boolean tell) {
        lastGroup++;
        members.forEach(member -> groups.put(member, lastGroup));
        if (!tell) {
            unaware.addAll(members);
        }
        announce();
    }

    /** Moves members back into group 0, where they may be the first or the last. */
    void merge(List<SimMember> members) {
        for (SimMember member : members) {
            if (known.remove(member)) {
                known.add(world.clock.chance(0.5) ? 0 : known.size(), member);
                groups.put(member, 0);
                unaware.remove(member);
            }
        }
        announce();
    }

    /** The coordinator of group 0, if it has anybody. */
    Optional<SimMember> coordinator() {
        return known.stream().filter(member -> groups.get(member) == 0).findFirst();
    }

    /** Whether a process that starts now would find a member of the cluster, which may be waiting for it. */
    boolean hasJoinedMember() {
        return known.stream()
                .anyMatch(member ->
                        member.alive && groups.get(member) == 0 && (member.host == null || member.host.joined));
    }

    private void announce() {
        for (SimMember member : known) {
            List<UUID> view = known.stream()
                    .filter(other -> groups.get(other).equals(groups.get(member)))
                    .map(other -> other.node)
                    .toList();
            if (unaware.contains(member) || view.equals(latest.get(member))) {
                continue;
            }
            latest.put(member, view);
            long delayNanos = world.clock.upTo(world.clock.chance(0.1) ? 100 * world.latencyNanos : world.latencyNanos);
            world.clock.after(
                    delayNanos,
                    () -> member.run(SimMember.VIEW_LANE, () -> {
                        if (view.equals(latest.get(member))) {
                            member.cluster.onView(view);
                        }
                    }));
        }
    }
}
