package io.filbert.cluster.control;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.table.Placement;
import io.filbert.cluster.table.StoredCopy;
import io.filbert.cluster.wire.ControlMessage.OfferResult;
import io.filbert.cluster.wire.PeerMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Offers the entries of a member that lost a merge to the winner's owners, a chunk at a time. The member serves nothing
 * meanwhile. Control thread only.
 *
 * <p>If its side went on with a table of its own, it offers the partitions that it owns. A member that was merely paused
 * or cut off has nothing newer. It offers only the maps that the winner has lost since dropping it, and only where both
 * sides of a split serve: elsewhere they would undo deletes.
 */
final class Merger {
    private static final Logger LOG = LoggerFactory.getLogger(Merger.class);

    /** One range of maps in one partition. */
    private static final class Walk {
        final int partition;
        final int from;
        final int to;
        final int sideSize;
        Replicas.Chunk chunk = new Replicas.Chunk(PeerMessage.NO_PAYLOAD, 0, 0);
        long patienceNanos;
        long resendNanos;

        Walk(int partition, int from, int to, int sideSize) {
            this.partition = partition;
            this.from = from;
            this.to = to;
            this.sideSize = sideSize;
        }
    }

    private final Context context;
    private final PeerMessage message;
    private final Deque<Walk> waiting = new ArrayDeque<>();

    /** Those whose next chunk is being read from a disk. */
    private final List<Walk> reading = new ArrayList<>();

    private final Map<Long, Walk> offers = new LinkedHashMap<>();
    private @Nullable PartitionTable winner;
    private long lastOffer;
    private long refusedBytes;

    Merger(Context context) {
        this.context = context;
        this.message = new PeerMessage(context.ports.links());
    }

    boolean isActive() {
        return winner != null;
    }

    boolean isDone() {
        return winner != null && waiting.isEmpty() && reading.isEmpty() && offers.isEmpty();
    }

    /** Starts offering, or learns of newer owners. */
    void offerTo(PartitionTable table, @Nullable PartitionTable own, List<StoredCopy> restored) {
        if (winner == null && own != null) {
            chooseWalks(table, own, restored);
        }
        if (winner == null || PartitionTable.BY_BALLOT.compare(table, winner) > 0) {
            winner = table;
        }
        startWalks();
    }

    private void chooseWalks(PartitionTable table, PartitionTable own, List<StoredCopy> restored) {
        boolean unrelated = !table.clusterId().equals(own.clusterId());
        PartitionTable.Departure departure = table.departureOf(context.self.id());
        boolean wentOn = own.branch() != table.branch() && (departure == null || own.term() > departure.term());
        if (!wentOn && !table.bothSides()) {
            return;
        }
        for (int p = 0; p < own.placements().size(); p++) {
            if (!answersFor(p, own, restored)) {
                continue;
            }
            int lost = departure == null ? 0 : table.placements().get(p).loss().belowSince(departure.version());
            int restoreBelow = unrelated ? Replicas.ALL : lost;
            if (restoreBelow > 0) {
                waiting.add(new Walk(p, 0, restoreBelow, Replicas.RESTORE));
            }
            if (wentOn && restoreBelow < Replicas.ALL) {
                waiting.add(
                        new Walk(p, restoreBelow, Replicas.ALL, own.members().size()));
            }
        }
    }

    /** A restarted member's last table may not have reached the new owners that it names, so the former ones offer too. */
    private boolean answersFor(int partition, PartitionTable own, List<StoredCopy> restored) {
        Placement row = own.placements().get(partition);
        return row.replicas().owner().equals(context.self)
                || (row.epoch() == own.version()
                        && restored.stream().anyMatch(copy -> copy.partition() == partition && copy.index() == 0));
    }

    /** Goes on with the walks that have waited for the disk. */
    void onRoom() {
        List<Walk> due = List.copyOf(reading);
        reading.clear();
        due.forEach(this::offerNextChunk);
        startWalks();
    }

    private void startWalks() {
        while (!waiting.isEmpty() && offers.size() + reading.size() < context.settings.migrationsPerMember()) {
            if (offers.values().stream().mapToLong(walk -> walk.chunk.length()).sum()
                    > context.settings.windowBytes()) {
                return;
            }
            offerNextChunk(waiting.remove());
        }
    }

    private void offerNextChunk(Walk walk) {
        while (walk.chunk.nextCursor() != Replicas.END) {
            Replicas.Chunk chunk;
            synchronized (context.store.lock(walk.partition)) {
                chunk = context.store.copy(
                        walk.partition, walk.chunk.nextCursor(), walk.from, walk.to, context.settings.chunkBytes());
            }
            if (chunk.isPending()) {
                reading.add(walk);
                return;
            }
            walk.chunk = chunk;
            if (walk.chunk.length() > 0) {
                walk.patienceNanos = context.settings.pingNanos();
                offers.put(++lastOffer, walk);
                send(lastOffer, walk);
                return;
            }
        }
    }

    private void send(long offer, Walk walk) {
        ClusterMember owner = Objects.requireNonNull(winner)
                .placements()
                .get(walk.partition)
                .replicas()
                .owner();
        message.start(PeerMessage.OFFER, walk.partition, 0).put(offer, walk.sideSize, 0);
        message.send(owner, walk.chunk.effects(), walk.chunk.length());
        walk.resendNanos = context.nowNanos() + walk.patienceNanos;
    }

    void onResult(OfferResult result) {
        Walk walk = offers.get(result.offer());
        if (walk == null) {
            return;
        }
        if (result.result() == Replicas.Result.SHORT_OF_ROOM) {
            walk.patienceNanos = context.settings.pingNanos();
            walk.resendNanos = context.nowNanos();
            return;
        }
        refusedBytes += result.result() == Replicas.Result.FULL ? walk.chunk.length() : 0;
        offers.remove(result.offer());
        waiting.addFirst(walk);
        startWalks();
    }

    void tick(long nowNanos) {
        offers.forEach((offer, walk) -> {
            if (walk.resendNanos <= nowNanos) {
                walk.patienceNanos = Math.min(2 * walk.patienceNanos, context.settings.failureTimeoutNanos());
                send(offer, walk);
            }
        });
    }

    void stop() {
        if (refusedBytes > 0) {
            LOG.error("The cluster had no room for up to {} bytes of this member's entries", refusedBytes);
        }
        winner = null;
        waiting.clear();
        reading.clear();
        offers.clear();
        refusedBytes = 0;
    }
}
