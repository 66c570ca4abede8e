package io.filbert.server.structure.lock;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.ShardAccess;
import io.filbert.server.engine.Worker;
import io.filbert.server.engine.call.Membership;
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

/**
 * Releases the locks of clients that are connected to no member. Confined to one worker, except for its operation.
 *
 * <p>Once a second, each member tells all that own partitions which clients it has. Silence is never taken for absence:
 * a member's last report stands until its next, or until it leaves the cluster, and a client is gone only when every
 * member has reported after its time was up.
 *
 * <p>A client whose only member has vanished gets longer. Nobody has seen it close its connection, and it may itself
 * notice nothing until its heartbeat times out, which takes Hazelcast's clients a minute.
 *
 * <pre>
 * PARTITION_CLIENTS: | member id | client id | ... |
 * </pre>
 */
final class ClientLiveness {
    private static final long GONE_SECONDS = 10;
    private static final long STRANDED_SECONDS = 120;
    static final long ROUND_MILLIS = 1000;

    private final Maps maps;

    /** By member. */
    private final Map<UUID, Report> reports = new ConcurrentHashMap<>();

    /** The members that have not answered the last report yet, and get no other meanwhile. */
    private final Set<UUID> unanswered = ConcurrentHashMap.newKeySet();

    /** The clients that hold locks here and that no member has. */
    private final Map<UUID, Long> missingSinceNanos = new HashMap<>();

    /** The clients that were last seen on a member that is gone. */
    private final Map<UUID, Long> strandedSinceNanos = new HashMap<>();

    private int lastPartition;

    private record Report(Set<UUID> clients, long receivedNanos) {}

    ClientLiveness(Maps maps) {
        this.maps = maps;
    }

    /** Takes another member's report, on any worker. */
    Operation operation() {
        return Operation.forMember(MessageType.PARTITION_CLIENTS, (worker, request, answer) -> {
            Set<UUID> clients = new HashSet<>();
            for (int at = Frames.UUID_BYTES;
                    request.message.hasFixed(at + Frames.UUID_BYTES);
                    at += Frames.UUID_BYTES) {
                clients.add(request.message.fixedUuid(at));
            }
            reports.put(Objects.requireNonNull(request.message.fixedUuid(0)), new Report(clients, worker.nowNanos));
            answer.accept(new byte[0]);
        });
    }

    /** Sends this member's report, and releases the locks of the clients that are gone. */
    boolean round(Worker worker) {
        Membership membership = worker.engine.membership();
        if (membership.hasJoined()) {
            Membership.Snapshot now = membership.current();
            Set<UUID> clients = membership.clients();
            reports.put(now.self().id(), new Report(clients, worker.nowNanos));
            for (ClusterMember member : now.view().members()) {
                int partition = nextPartitionOf(member, now.view().owners());
                if (partition >= 0 && !member.equals(now.self()) && unanswered.add(member.id())) {
                    worker.shards.askOwner(partition, new Sending(now.self().id(), clients, member.id(), partition));
                }
            }
            findGone(worker, now.view().members());
        }
        return false;
    }

    /** Each round takes another, so that one that is waiting holds up no report for long. Returns -1 if it owns none. */
    private int nextPartitionOf(ClusterMember member, List<ClusterMember> owners) {
        for (int i = 0; i < owners.size(); i++) {
            lastPartition = (lastPartition + 1) % owners.size();
            if (owners.get(lastPartition).equals(member)) {
                return lastPartition;
            }
        }
        return -1;
    }

    private void findGone(Worker worker, List<ClusterMember> members) {
        dropReportsOfOthersThan(members, worker.nowNanos);
        Set<UUID> missing = new HashSet<>();

        for (Shard shard : maps.lockBudget().locks() > 0 ? maps.store().shards() : List.<Shard>of()) {
            worker.shards.enter(
                    shard, () -> missing.addAll(maps.shardOf(shard).locks().clients()));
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
        if (worker.shards.enter(shard.shard(), () -> shard.locks().releaseAll(client, worker.shards::serves))) {
            worker.afterIo(() -> release(worker, shard, client));
        }
    }

    /** However a report ends, the next round sends another. */
    private final class Sending implements ShardAccess.OwnerCall {
        private final UUID self;
        private final Set<UUID> clients;
        private final UUID member;
        private final int partition;

        Sending(UUID self, Set<UUID> clients, UUID member, int partition) {
            this.self = self;
            this.clients = clients;
            this.member = member;
            this.partition = partition;
        }

        @Override
        public void write(MessageWriter out) {
            out.beginRequest(MessageType.PARTITION_CLIENTS, 0, partition).putUuid(self);
            clients.forEach(out::putUuid);
        }

        @Override
        public void again() {
            unanswered.remove(member);
        }

        @Override
        public void ownedHere() {
            again();
        }

        @Override
        public void answered(ByteBuffer response) {
            again();
        }

        @Override
        public void refused(RequestException error) {
            again();
        }
    }
}
