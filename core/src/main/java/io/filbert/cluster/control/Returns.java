package io.filbert.cluster.control;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.table.ReplicaList;
import io.filbert.cluster.wire.ControlMessage.Promise;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Spares the copying that members with a log or an image make needless, for one term: nothing is rebuilt while one is expected
 * back, and one that is back gets its former places. Control thread only.
 */
final class Returns {
    /** Members that begin to leave within this time of each other are being stopped together. */
    private static final long TOGETHER_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Context context;

    /** The directories of the members that are expected back. A new term gives them the whole delay again. */
    private final Set<UUID> away = new LinkedHashSet<>();

    private long awayEndNanos;
    private long togetherEndNanos;
    private boolean anyLeaves;

    /** By partition, the members that have old entries of it, with the index that each last had. */
    private final Map<Integer, Map<ClusterMember, Integer>> formerPlaces = new HashMap<>();

    Returns(Context context, @Nullable PartitionTable base, List<Promise> promises) {
        this.context = context;
        awayEndNanos = context.nowNanos() + context.settings.rebalanceDelayNanos();
        if (base != null && context.settings.rebalanceDelayNanos() > 0) {
            away.addAll(base.away());
            base.members().stream()
                    .filter(member -> member.hasLog() && !base.leaving().contains(member))
                    .map(ClusterMember::directory)
                    .forEach(away::add);
            // A newcomer is most likely one of those, whose directory is gone.
            if (promises.stream()
                    .map(Promise::member)
                    .anyMatch(member -> !base.members().contains(member) && !away.contains(member.directory()))) {
                away.clear();
            }
        }
        for (Promise promise : promises) {
            away.remove(promise.member().directory());
            promise.copies().stream()
                    .filter(copy -> copy.index() >= 0)
                    .forEach(copy -> formerPlaces
                            .computeIfAbsent(copy.partition(), p -> new LinkedHashMap<>())
                            .put(promise.member(), copy.index()));
        }
    }

    List<UUID> away() {
        return List.copyOf(away);
    }

    /** Returns whether that has ended the wait for anybody. */
    boolean expire(long nowNanos, boolean acceptsLoss) {
        boolean ends = !away.isEmpty() && (acceptsLoss || nowNanos >= awayEndNanos);
        if (ends) {
            away.clear();
        }
        return ends;
    }

    void onLeaving(ClusterMember member, boolean forGood, long nowNanos) {
        UUID directory = member.directory();
        if (directory == null || forGood) {
            return;
        }
        if (context.settings.rebalanceDelayNanos() > 0) {
            away.add(directory);
            awayEndNanos = nowNanos + context.settings.rebalanceDelayNanos();
        }
        if (!anyLeaves) {
            anyLeaves = true;
            togetherEndNanos = nowNanos + TOGETHER_NANOS;
        }
    }

    /** Whether it is too early to tell if the whole cluster is stopping. */
    boolean awaitsMoreLeavers(long nowNanos) {
        return anyLeaves && nowNanos < togetherEndNanos;
    }

    /** Whether partitions move only to get off the members that are leaving. */
    boolean holdsRebalancing() {
        return !away.isEmpty();
    }

    /** The replicas without the leavers that are expected back, unless that would leave none. */
    ReplicaList withoutThoseExpectedBack(ReplicaList replicas, List<ClusterMember> leaving) {
        ReplicaList rest = replicas;
        for (ClusterMember member : leaving) {
            rest = isExpectedBack(member) ? rest.without(member) : rest;
        }
        return rest.length() == 0 ? replicas : rest.withOwner();
    }

    /** The replicas that a plan should start from. Whoever is displaced takes a free index, if there is one. */
    ReplicaList withFormerPlaces(int partition, ReplicaList replicas, int backupCount) {
        ReplicaList places = replicas;
        for (var former : formerPlaces.getOrDefault(partition, Map.of()).entrySet()) {
            if (replicas.length() == 0 || places.indexOf(former.getKey()) >= 0) {
                continue;
            }
            int index = Math.min(former.getValue(), backupCount);
            ClusterMember displaced = places.get(index);
            int free = 1;
            while (free < backupCount && places.get(free) != null) {
                free++;
            }
            if (displaced != null && free <= backupCount && (index == 0 || places.get(free) == null)) {
                places = places.with(free, displaced);
            }
            places = places.with(index, former.getKey());
        }
        return places;
    }

    /** The partition is where it should be, or its former holders have no room for it. */
    void forget(int partition) {
        formerPlaces.remove(partition);
    }

    boolean isExpectedBack(ClusterMember member) {
        return away.contains(member.directory());
    }
}
