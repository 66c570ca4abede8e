package io.filbert.simulation;

import io.filbert.cluster.table.ClusterMember;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The idle connections through which members learn of each other's deaths; see {@code Links.watch}. */
final class SimWatches {
    private record Term(long number, List<SimMember> members) {}

    private record Watch(SimMember watcher, SimMember target) {}

    private final World world;
    private final Map<SimMember, Term> terms = new HashMap<>();
    private final Set<Watch> open = new HashSet<>();

    SimWatches(World world) {
        this.world = world;
    }

    void onTerm(SimMember member, long number, List<ClusterMember> listed) {
        Term term = new Term(
                number, listed.stream().map(m -> world.memberOn(m.node())).toList());
        terms.put(member, term);
        open.removeIf(watch -> watch.target == member && !term.members.contains(watch.watcher));
        term.members.forEach(target -> dial(new Watch(member, target), term));
    }

    private void dial(Watch watch, Term term) {
        if (watch.watcher == watch.target || open.contains(watch) || !term.equals(terms.get(watch.watcher))) {
            return;
        }
        watch.watcher.later(world.clock.upTo(3 * world.latencyNanos), () -> {
            boolean reachable = world.network.dataCutNanos(watch.watcher, watch.target) == 0 && !watch.target.paused;
            if (watch.target.alive && reachable && term.equals(terms.get(watch.target))) {
                open.add(watch);
            } else if (watch.target.alive) {
                watch.watcher.later(50 * Scheduler.MILLIS, () -> dial(watch, term));
            }
        });
    }

    /** A firewall has answered for the target. */
    void reset(SimMember watcher, SimMember target) {
        Watch watch = new Watch(watcher, target);
        if (world.sabotage == Sabotage.TRUST_REFUSALS) {
            watcher.later(0, () -> watcher.cluster.onDeath(target.node));
        } else if (open.remove(watch)) {
            dial(watch, terms.get(watcher));
        }
    }

    /** The kernel closes the connections of a process that has ended, and repeats that until it gets through. */
    void onExit(SimMember dead) {
        for (SimMember watcher : world.running()) {
            if (open.remove(new Watch(watcher, dead))) {
                long delayNanos = world.network.dataCutNanos(dead, watcher) + world.clock.upTo(3 * world.latencyNanos);
                watcher.later(delayNanos, () -> watcher.cluster.onDeath(dead.node));
            }
        }
    }
}
