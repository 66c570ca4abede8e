package io.filbert.server.request;

import io.filbert.cluster.port.Routing;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.store.Shard;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;

/**
 * Releases the locks of clients that are connected to no member. Confined to one worker, except for {@link #receive}.
 *
 * <p>Once a second, each member tells all that own partitions which clients it has. Silence is never taken for absence:
 * a member's last report stands until its next, or until it leaves the cluster, and a client is gone only when every
 * member has reported after its time was up.
 *
 * <p>A client whose only member has vanished gets longer. Nobody has seen it close its connection, and it may itself
 * notice nothing until its heartbeat times out, which takes Hazelcast's clients a minute.
 *
 * <pre>
 * report: | {@link Envelope#PRESENCE}: 1 | client id: 16 | ... |
 * </pre>
 */
public final class Presence {
    private static final long GONE_SECONDS = 10;
    private static final long STRANDED_SECONDS = 120;
    private static final long ROUND_MILLIS = 1000;
    private static final int ID_BYTES = 2 * Long.BYTES;

    /** By member. */
    private final Map<UUID, Report> reports = new ConcurrentHashMap<>();

    /** The members that have not answered the last report yet, and get no other meanwhile. */
    private final Set<UUID> unanswered = ConcurrentHashMap.newKeySet();

    /** The clients that hold locks here and that no member has. */
    private final Map<UUID, Long> missingSinceNanos = new HashMap<>();

    /** The clients that were last seen on a member that is gone. */
    private final Map<UUID, Long> strandedSinceNanos = new HashMap<>();

    private record Report(Set<UUID> clients, long receivedNanos) {}

    public static boolean isReport(ByteBuffer envelope) {
        return envelope.get(envelope.position()) == Envelope.PRESENCE;
    }

    /** Takes another member's report, on any worker. */
    public static void receive(Worker worker, ClusterMember sender, ByteBuffer report) {
        Set<UUID> clients = new HashSet<>();
        for (int at = report.position() + 1; at + ID_BYTES <= report.limit(); at += ID_BYTES) {
            clients.add(new UUID(report.getLong(at), report.getLong(at + Long.BYTES)));
        }
        worker.services.presence().reports.put(sender.id(), new Report(clients, System.nanoTime()));
    }

    public void start(Worker worker) {
        worker.after(ROUND_MILLIS, () -> {
            start(worker);
            Membership membership = worker.services.membership();
            if (membership.hasJoined()) {
                worker.wake();
                Membership.Snapshot now = membership.current();
                Set<UUID> clients = membership.clients();
                reports.put(now.self().id(), new Report(clients, worker.nowNanos));
                send(worker, now, clients);
                findGone(worker, now.view().members());
            }
        });
    }

    private void send(Worker worker, Membership.Snapshot now, Set<UUID> clients) {
        ByteBuffer report = ByteBuffer.allocate(1 + ID_BYTES * clients.size()).put(Envelope.PRESENCE);
        clients.forEach(id -> report.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits()));
        Routing routing = worker.services.routing();
        List<ClusterMember> owners = now.view().owners();
        Set<ClusterMember> reached = new HashSet<>(Set.of(now.self()));
        for (int partition = 0; partition < owners.size(); partition++) {
            ClusterMember member = owners.get(partition);
            if (reached.contains(member)) {
                continue;
            }
            synchronized (worker.services.maps().shardOf(partition).shard()) {
                if (routing.route(partition, worker.nowNanos) == Routing.Route.FORWARD
                        && reached.add(member)
                        && unanswered.add(member.id())) {
                    routing.forward(partition, report.array(), new Receipt(member.id()));
                }
            }
        }
    }

    private void findGone(Worker worker, List<ClusterMember> members) {
        dropReportsOfOthersThan(members, worker.nowNanos);
        Set<UUID> missing = new HashSet<>();
        Maps maps = worker.services.maps();
        for (int i = 0;
                maps.lockBudget().locks() > 0 && i < maps.store().shards().size();
                i++) {
            Shard shard = maps.store().shards().get(i);
            synchronized (shard) {
                missing.addAll(maps.shardOf(shard).locks().clients());
            }
        }
        List<Report> current = members.stream()
                .map(member -> reports.get(member.id()))
                .filter(Objects::nonNull)
                .toList();
        missing.removeIf(client -> current.stream().anyMatch(report -> report.clients.contains(client)));
        missing.removeIf(strandedSinceNanos::containsKey);
        missingSinceNanos.keySet().retainAll(missing);
        for (UUID client : missing) {
            long sinceNanos = missingSinceNanos.computeIfAbsent(client, unused -> worker.nowNanos);
            long dueNanos = sinceNanos + TimeUnit.SECONDS.toNanos(GONE_SECONDS);
            if (current.size() == members.size()
                    && current.stream().allMatch(report -> report.receivedNanos - dueNanos >= 0)) {
                maps.store().shards().forEach(shard -> release(worker, maps.shardOf(shard), client));
            }
        }
    }

    private void dropReportsOfOthersThan(List<ClusterMember> members, long nowNanos) {
        Set<UUID> departed = new HashSet<>(reports.keySet());
        members.forEach(member -> departed.remove(member.id()));
        for (UUID member : departed) {
            Objects.requireNonNull(reports.remove(member))
                    .clients
                    .forEach(client -> strandedSinceNanos.put(client, nowNanos));
        }
        strandedSinceNanos.values().removeIf(since -> nowNanos - since > TimeUnit.SECONDS.toNanos(STRANDED_SECONDS));
        strandedSinceNanos
                .keySet()
                .removeIf(client -> reports.values().stream().anyMatch(report -> report.clients.contains(client)));
    }

    private static void release(Worker worker, MapShard shard, UUID client) {
        worker.wake();
        IntPredicate serves =
                partition -> worker.services.routing().route(partition, worker.nowNanos) == Routing.Route.SERVE;
        synchronized (shard.shard()) {
            if (shard.locks().releaseAll(client, serves)) {
                worker.afterIo(() -> release(worker, shard, client));
            }
        }
    }

    /** However a report ends, the next round sends another. */
    private final class Receipt implements Routing.ForwardCallback {
        private final UUID member;

        Receipt(UUID member) {
            this.member = member;
        }

        @Override
        public void answered(ByteBuffer response) {
            unanswered.remove(member);
        }

        @Override
        public void notExecuted() {
            unanswered.remove(member);
        }

        @Override
        public void unknown() {
            unanswered.remove(member);
        }
    }
}
