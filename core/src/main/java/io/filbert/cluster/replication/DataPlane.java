package io.filbert.cluster.replication;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.port.ReplicaMark;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.port.Restored;
import io.filbert.cluster.port.Routing.Route;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.table.Placement;
import io.filbert.cluster.table.ReplicaReport;
import io.filbert.cluster.table.StoredCopy;
import io.filbert.cluster.wire.ControlMessage.Ping;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The partitions and what they share. The control thread drives them from here, taking one lock at a time; methods say
 * so if they are for other threads too.
 */
public final class DataPlane {
    public final Partition[] partitions;

    // What every request asks, by partition and under its lock. Flat arrays stay in the cache; the objects do not.
    public final Route[] routes;

    /** Whether it is owned here with no backup, no copy under way and nothing uncommitted. */
    public final boolean[] unreplicated;

    public final SendWindow window;
    public final CopyTraffic copies = new CopyTraffic();

    /** Room promised to copies that are on their way here. */
    final AtomicLong reservedBytes = new AtomicLong();

    /** About the size of the damaged entries that other members have been asked for. */
    final AtomicLong repairBytes = new AtomicLong();

    public final Scrubber scrubber;

    volatile int memberCount = 1;

    /** This member has said that it will never serve again. */
    public volatile boolean retired;

    /** This member is leaving, and keeps what it hands over for its return. */
    public volatile boolean expectedBack;

    /** For the one thread that says what has been stored. */
    private final Map<UUID, Acks> acksOfStored = new HashMap<>();

    private final Context context;
    private final Map<UUID, Peer> peers = new ConcurrentHashMap<>();
    private final Map<Integer, ReplicaReport> reports = new ConcurrentSkipListMap<>();
    private final AtomicLong resets = new AtomicLong();
    private final Runnable reportsChanged;

    /** The migrations from here that have not copied everything yet. */
    private final AtomicInteger copying = new AtomicInteger();

    private final Runnable copiesEnded;

    /** Set while the control thread lets the finished migrations freeze, so that their reports leave together. */
    private volatile boolean freezing;

    /** The stranded partitions whose calls still wait. */
    private final BitSet stranded = new BitSet();

    /** The peers that have not been heard from since a link to them broke. */
    private final Set<UUID> brokenLinks = new HashSet<>();

    private int ownedCount;
    private int backupCount;
    private long lagNanos;

    public DataPlane(Context context, Runnable sendReports) {
        this.context = context;
        this.partitions = new Partition[context.settings.partitionCount()];
        this.routes = new Route[partitions.length];
        this.unreplicated = new boolean[partitions.length];
        Arrays.fill(routes, Route.WAIT);
        this.reportsChanged = context.coalesced(sendReports);
        this.copiesEnded = context.coalesced(this::freezeMigrations);
        this.window = new SendWindow(context.settings.windowBytes(), context.coalesced(this::onWindowOpened));
        this.scrubber = new Scrubber(partitions);
        Arrays.setAll(partitions, id -> new Partition(id, context, this));
    }

    private void forEach(Consumer<Partition> action) {
        for (Partition partition : partitions) {
            synchronized (partition.lock) {
                action.accept(partition);
            }
        }
    }

    /** Learns of the members of an accepted table, which may put it in force and call before this member does. */
    public void meet(List<ClusterMember> members) {
        for (ClusterMember member : members) {
            if (!member.node().equals(context.self.node())) {
                peers.computeIfAbsent(member.node(), node -> new Peer(member)).member = member;
            }
        }
    }

    public Collection<Peer> peers() {
        return peers.values();
    }

    /** For any thread. Null if the process is not in this member's table. */
    @Nullable
    Peer peerOn(UUID node) {
        return peers.get(node);
    }

    Peer peerOf(ClusterMember listed) {
        return Objects.requireNonNull(peers.get(listed.node()));
    }

    public void install(@Nullable PartitionTable before, PartitionTable table) {
        memberCount = table.members().size();
        ownedCount = 0;
        backupCount = 0;
        for (Partition partition : partitions) {
            Placement row = table.placements().get(partition.id);
            int index = row.replicas().indexOf(context.self);
            ownedCount += index == 0 ? 1 : 0;
            backupCount += index > 0 ? 1 : 0;
            if (before == null || before.placements().get(partition.id).epoch() != row.epoch()) {
                stranded.set(partition.id, table.isStranded(row));

                synchronized (partition.lock) {
                    partition.install(row, table.isStranded(row));
                }
            }
        }
        if (before == null || before.term() != table.term()) {
            peers.values().removeIf(peer -> table.members().stream().noneMatch(peer.member::isSameProcess));
            brokenLinks.retainAll(peers.keySet());
            // Nobody answers a member that it has dropped, be it back or not.
            boolean returns = before != null && table.hasDroppedSince(context.self.id(), before.version());
            giveUpCalls(target -> returns || table.members().stream().noneMatch(target::isSameProcess));
        }
        if (context.self.isPersistent() && table.pending() == 0 && !expectedBack) {
            dropLeftovers();
        }
    }

    /** Takes up what the log has left in the store. */
    public void resume(Restored found) {
        StoredCopy.Kind whole = switch (found.from()) {
            case IMAGE -> StoredCopy.Kind.ATTACHED;
            case CLEAN_STOP -> StoredCopy.Kind.STOPPED;
            case CRASH -> StoredCopy.Kind.CRASHED;
        };
        StoredCopy.Kind damaged = found.acceptsDamage() ? StoredCopy.Kind.ACCEPTED_DAMAGE : StoredCopy.Kind.SUSPECT;
        forEach(partition -> {
            ReplicaMark mark = found.marks().get(partition.id);
            partition.resume(mark, mark.position() == ReplicaMark.SUSPECT ? damaged : whole);
        });
    }

    public List<StoredCopy> storedCopies() {
        List<StoredCopy> copies = new ArrayList<>();
        forEach(partition -> {
            StoredCopy copy = partition.storedCopy();
            if (copy != null) {
                copies.add(copy);
            }
        });
        return copies;
    }

    public void dropLeftovers() {
        forEach(Partition::dropLeftovers);
    }

    /** For the thread that writes the log, under the partition's lock. */
    public void onStored(int partition) {
        partitions[partition].onStored();
    }

    Acks acksOfStored(UUID node) {
        return acksOfStored.computeIfAbsent(node, to -> new Acks(to, context, this));
    }

    /** For the same thread, without a lock. */
    public void endOfStored() {
        acksOfStored.values().forEach(Acks::send);
        acksOfStored.keySet().retainAll(peers.keySet());
    }

    /** Gives up every place, for a new life. With persistence, the entries stay as leftovers. */
    public void clear() {
        forEach(partition -> partition.install(Placement.UNASSIGNED, false));
        stranded.clear();
        giveUpCalls(target -> true);
        peers.clear();
        ownedCount = 0;
        backupCount = 0;
    }

    /** Ends every call that waits for another member. */
    public void cutOff() {
        forEach(partition -> {
            if (partition.owner != null) {
                partition.owner.cutOff();
            }
        });
        giveUpCalls(target -> true);
    }

    public void refuseStranded() {
        stranded.stream().forEach(id -> {
            synchronized (partitions[id].lock) {
                routes[id] = Route.REFUSE;
            }
        });
        stranded.clear();
    }

    public void tick(long elapsedNanos, boolean merging) {
        lagNanos = 0;
        forEach(partition -> {
            if (partition.owner != null) {
                lagNanos = Math.max(lagNanos, partition.owner.tick(elapsedNanos));
            }
            if (partition.backup != null) {
                partition.backup.tick(elapsedNanos);
            }
            partition.repairs.tick(elapsedNanos, merging);
            partition.inspect(elapsedNanos);
            partition.wake();
        });
        scrubber.tick(elapsedNanos);
    }

    public void wakeAll() {
        forEach(Partition::wake);
    }

    private void onWindowOpened() {
        forEach(partition -> {
            resumeCopy(partition);
            partition.wake();
        });
    }

    /** For any thread, like the next two. */
    void onCopyingBegun() {
        copying.incrementAndGet();
    }

    void onCopyingEnded() {
        if (copying.decrementAndGet() == 0) {
            copiesEnded.run();
        }
    }

    boolean mayFreeze() {
        return freezing;
    }

    private void freezeMigrations() {
        freezing = true;
        forEach(DataPlane::resumeCopy);
        freezing = false;
    }

    private static void resumeCopy(Partition partition) {
        Migration migration = partition.owner == null ? null : partition.owner.migration();
        if (migration != null) {
            migration.tick(0);
        }
    }

    /** Tries again whatever has waited for the store. */
    public void onRoom() {
        forEach(partition -> {
            if (partition.backup != null) {
                partition.backup.onRoom();
            }
            if (partition.learner != null) {
                partition.learner.retry();
            }
            resumeCopy(partition);
            partition.inspect(0);
            if (context.ports.storage() != null) {
                // Writes may be waiting for room in the journal.
                partition.wake();
            }
        });
        scrubber.resume();
    }

    /** For any thread. Streams find their own gaps; only forwarded calls need to be told. */
    public void onLinkReset(UUID node) {
        Peer peer = peers.get(node);
        if (peer != null) {
            peer.lastReset = resets.incrementAndGet();
        }
        context.post(() -> {
            forEach(partition -> partition.forwards.onLinkReset(node));
            if (peers.containsKey(node)) {
                brokenLinks.add(node);
            }
        });
    }

    public void onPing(UUID node, Ping ping) {
        Peer peer = peers.get(node);
        if (peer == null) {
            return;
        }
        peer.onRoom(ping.sentNanos(), ping.freeBytes(), ping.shortBytes(), ping.allowanceBytes());
        if (ping.lastReset() != peer.lastResetHeard) {
            peer.lastResetHeard = ping.lastReset();
            giveUpCalls(target -> target.node().equals(node));
        }
        if (brokenLinks.remove(node)) {
            forEach(partition -> partition.forwards.giveUpDoubtful(node));
        }
    }

    private void giveUpCalls(Predicate<ClusterMember> targets) {
        forEach(partition -> partition.forwards.giveUp(targets));
    }

    /** For any thread, under the partition's lock. */
    void report(ReplicaReport report) {
        ReplicaReport before = reports.put(report.partition(), report);
        if (before == null || before.kind() != report.kind()) {
            reportsChanged.run();
        }
    }

    void withdrawReport(int partition) {
        reports.remove(partition);
    }

    public List<ReplicaReport> reports() {
        return List.copyOf(reports.values());
    }

    public long heldBytes() {
        long bytes = 0;
        for (Partition partition : partitions) {
            synchronized (partition.lock) {
                bytes += context.store.bytes(partition.id, 0, Replicas.ALL);
            }
        }
        return bytes;
    }

    public int ownedCount() {
        return ownedCount;
    }

    public int backupCount() {
        return backupCount;
    }

    public long lagNanos() {
        return lagNanos;
    }
}
