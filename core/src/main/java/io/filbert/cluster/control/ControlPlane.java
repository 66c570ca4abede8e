package io.filbert.cluster.control;

import io.filbert.catalog.CatalogAnswer;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.CatalogUpdate;
import io.filbert.cluster.port.ClusterStats;
import io.filbert.cluster.port.Context;
import io.filbert.cluster.port.OnSplit;
import io.filbert.cluster.port.Routing;
import io.filbert.cluster.replication.DataPlane;
import io.filbert.cluster.replication.Peer;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.ClusterView;
import io.filbert.cluster.table.Outage;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.wire.ControlMessage;
import io.filbert.cluster.wire.ControlMessage.CatalogQuestion;
import io.filbert.cluster.wire.ControlMessage.CatalogReply;
import io.filbert.cluster.wire.ControlMessage.Commit;
import io.filbert.cluster.wire.ControlMessage.Merge;
import io.filbert.cluster.wire.ControlMessage.NoQuorum;
import io.filbert.cluster.wire.ControlMessage.OfferResult;
import io.filbert.cluster.wire.ControlMessage.Ping;
import io.filbert.cluster.wire.ControlMessage.Pong;
import io.filbert.cluster.wire.ControlMessage.Prepare;
import io.filbert.cluster.wire.ControlMessage.Promise;
import io.filbert.cluster.wire.ControlMessage.Propose;
import io.filbert.cluster.wire.ControlMessage.Status;
import io.filbert.cluster.wire.Mailbox;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The life of a member: it joins, puts tables in force, and leaves or is dropped and starts again. Runs on the control
 * thread; other threads read only the volatile fields and the lease.
 */
public final class ControlPlane implements Mailbox.Receiver {
    private static final Logger LOG = LoggerFactory.getLogger(ControlPlane.class);

    private final Context context;
    private final DataPlane data;
    private final Acceptor acceptor = new Acceptor();
    private final Mailbox mailbox;
    private final Lease lease;
    private final Coordinator coordinator;
    private final CatalogReplica catalog;
    private final Merger merger;
    private final Announcer announcer;

    public final Outages outages;

    /** Any thread runs it when the store has made room, or has read from its disk. */
    public final Runnable roomMade;

    /** Processes of another version, cluster name or partition count. They are treated as outside the view. */
    private final Set<UUID> strangers = new HashSet<>();

    private List<UUID> nodes = List.of();
    public OnSplit onSplit = OnSplit.MAJORITY;
    private long lastTickNanos;
    private long nextRoundNanos;
    private boolean tableIsSettled;

    /** An accepted table is waiting for leases to end before it is confirmed. */
    private boolean confirmationDue;

    /** This process was refused, is closing, or left before it had joined. It takes no further part. */
    private boolean stopped;

    private boolean leaving;
    private boolean retired;
    private final List<Runnable> leaveCallbacks = new ArrayList<>();

    public volatile @Nullable ClusterView view;
    public volatile int memberCount;
    public volatile boolean last;
    public volatile ClusterStats stats = new ClusterStats(false, false, 0, 0, 0, 0, 0, 0, 0, 0);

    public ControlPlane(Context context) {
        this.context = context;
        this.mailbox = new Mailbox(context, this);
        this.lease = new Lease(context, acceptor);
        this.data = new DataPlane(context, this::sendStatus);
        this.coordinator = new Coordinator(context, mailbox, acceptor);
        this.catalog = new CatalogReplica(context, mailbox);
        this.merger = new Merger(context);
        this.announcer = new Announcer(context.ports.events(), context.catalog);
        this.outages = new Outages(context.settings, acceptor, lease, data);
        this.roomMade = context.coalesced(this::onRoom);
        this.lastTickNanos = context.nowNanos();
        this.nextRoundNanos = lastTickNanos;
    }

    public DataPlane data() {
        return data;
    }

    public Lease lease() {
        return lease;
    }

    public Mailbox mailbox() {
        return mailbox;
    }

    public void onView(List<UUID> newNodes) {
        if (!newNodes.contains(context.self.node())) {
            throw new IllegalArgumentException("A view must include this member");
        }
        if (stopped) {
            return;
        }
        if (newNodes.size() > 1) {
            lease.expectOthers();
        }
        outages.onView();
        strangers.retainAll(newNodes);
        nodes = newNodes.stream().filter(node -> !strangers.contains(node)).toList();
        coordinator.onView(nodes);
        sendStatus();
    }

    public void onDeath(UUID node) {
        outages.onDeath(node, context.nowNanos());
        remindCoordinator();
    }

    public @Nullable Outage acceptLoss() {
        Outage outage = outages.acceptLoss();
        remindCoordinator();
        return outage;
    }

    private void remindCoordinator() {
        if (!stopped) {
            sendStatus();
            coordinator.repeat();
        }
    }

    public void stop() {
        stopped = true;
        lease.suspend(true, context.nowNanos());
    }

    @Override
    public void onMismatch(UUID node, String reason, boolean otherIsOlder) {
        if (stopped || !nodes.contains(node)) {
            return;
        }
        if (otherIsOlder && memberCount <= 1 && data.heldBytes() == 0) {
            stop();
            context.ports.events().refused("Cannot join the running cluster: " + reason);
            return;
        }
        LOG.error("Refusing the member on node {}: {}", node, reason);
        strangers.add(node);
        nodes = nodes.stream().filter(other -> !other.equals(node)).toList();
        coordinator.onView(nodes);
        sendStatus();
    }

    @Override
    public void onMessage(UUID node, ControlMessage message) {
        if (stopped) {
            return;
        }
        long nowNanos = context.nowNanos();
        lease.observe(nowNanos);
        if (message instanceof Ping ping) {
            onPing(node, ping, nowNanos);
        } else if (message instanceof Pong pong) {
            onPong(pong, nowNanos);
        } else if (message instanceof Status status) {
            coordinator.onStatus(node, status);
        } else if (message instanceof Prepare prepare) {
            acceptor.hearOf(prepare.highestVersion());
            onPrepare(node, prepare.term(), nowNanos);
        } else if (message instanceof Promise promise) {
            coordinator.onPromise(node, promise);
        } else if (message instanceof NoQuorum verdict) {
            if (acceptor.hasPromised(node, verdict.term()) && acceptor.versionInTerm(acceptor.accepted()) == 0) {
                outages.onNoQuorum(verdict.missing());
            }
        } else if (message instanceof Propose propose) {
            onPropose(node, propose, nowNanos);
        } else if (message instanceof Commit commit) {
            commit(commit.term(), commit.version(), nowNanos);
        } else if (message instanceof Merge merge) {
            onMerge(node, merge.winner(), nowNanos);
        } else if (message instanceof OfferResult result) {
            merger.onResult(result);
            rejoinIfMerged();
        } else if (message instanceof CatalogQuestion question) {
            coordinator.onQuestion(node, question);
        } else if (message instanceof CatalogReply reply) {
            catalog.onAnswer(reply.call(), reply.answer());
        }
    }

    private void onPing(UUID node, Ping ping, long nowNanos) {
        Pong pong = lease.onPing(ping, nowNanos);
        if (pong != null) {
            mailbox.send(node, pong);
            data.onPing(node, ping);
        }
    }

    private void onPong(Pong pong, long nowNanos) {
        boolean wasHeld = lease.isHeld(nowNanos);
        lease.onPong(pong, nowNanos);
        if (!wasHeld && lease.isHeld(nowNanos)) {
            data.wakeAll();
        }
    }

    private void onPrepare(UUID node, long term, long nowNanos) {
        if (nodes.isEmpty() || !node.equals(nodes.get(0))) {
            return;
        }
        if (term > acceptor.promisedTerm() && acceptor.retract()) {
            catalog.retract();
        }
        if (!acceptor.promise(node, term)) {
            sendStatus();
            return;
        }
        mailbox.send(
                node,
                new Promise(
                        context.self,
                        status(),
                        acceptor.accepted(),
                        acceptor.quorum(),
                        acceptor.highestVersion(),
                        onSplit == OnSplit.BOTH_SIDES,
                        lease.isInDoubt(nowNanos),
                        merger.isActive(),
                        data.heldBytes(),
                        context.settings.offer(),
                        catalog.snapshot()));
    }

    private void onPropose(UUID node, Propose propose, long nowNanos) {
        PartitionTable table = propose.table();
        if (!acceptor.hasPromised(node, table.term()) || !table.lists(context.self.id())) {
            return;
        }
        // A coordinator proposes a table only after committing the one before.
        commit(table.term(), table.version() - 1, nowNanos);
        if (isTooSmallToJoin(propose.catalog())) {
            return;
        }
        boolean isNew = acceptor.accept(table, propose.quorum());
        if (isNew) {
            catalog.accept(propose.catalog());
        }
        if (isNew && table.version() == table.membersVersion()) {
            context.ports.links().watch(table.term(), table.members());
            data.meet(table.members());
            PartitionTable committed = acceptor.committed();
            memberCount = committed == null
                    ? 0
                    : Math.min(committed.members().size(), table.members().size());
            lease.refresh(nowNanos);
        }
        sendStatus();
    }

    /** A new process with room for fewer objects than there are would fail as their backup, so it gives up. */
    private boolean isTooSmallToJoin(@Nullable CatalogUpdate snapshot) {
        String problem = snapshot == null || acceptor.hasVoted()
                ? null
                : context.settings.offer().shortfallFor(snapshot);
        if (problem != null) {
            stop();
            context.ports.events().refused("Cannot join the running cluster: " + problem);
        }
        return problem != null;
    }

    private void commit(long term, int version, long nowNanos) {
        PartitionTable before = acceptor.committed();
        PartitionTable table = acceptor.commit(term, version);
        if (table == null) {
            return;
        }
        if (before == null) {
            context.store.adoptHashSeed(table.hashSeed());
            lease.endDoubt();
        } else if (table.hasDroppedSince(context.self.id(), before.version())) {
            LOG.info("This member is back in its cluster, and keeps only the partitions that waited for it");
            context.ports.events().dropped(context.self);
        }
        memberCount = table.members().size();
        // The rows may name a version of the backup counts that only this update has.
        boolean catalogChanged = catalog.commit();
        data.install(before, table);
        if (before == null || before.term() != table.term()) {
            // A member that was merging is listed again if the side that beat it has gone.
            merger.stop();
            lease.suspend(false, nowNanos);
            sendPings(nowNanos);
            data.wakeAll();
        }
        outages.onTable(table, nowNanos);
        last = table.members().stream()
                .allMatch(m -> m.equals(context.self) || table.leaving().contains(m));
        tableIsSettled = table.isSettled();
        ClusterView newView = table.toView();
        view = newView;
        publishStats(nowNanos);
        announcer.announce(before, table, newView);
        if (before == null || before.term() != table.term()) {
            catalog.repeat(nodes.get(0), true);
        }
        if (catalogChanged) {
            data.wakeAll();
            sendStatus();
        }
        finishLeaving();
    }

    private void onMerge(UUID node, PartitionTable winner, long nowNanos) {
        PartitionTable accepted = acceptor.accepted();
        if (accepted == null || !acceptor.hasPromised(node, winner.term())) {
            return;
        }
        if (!merger.isActive()) {
            LOG.warn("The cluster has gone on without this member, which stops serving and will rejoin empty");
            lease.suspend(true, nowNanos);
        }
        merger.offerTo(winner, acceptor.committed());
        rejoinIfMerged();
    }

    private void onRoom() {
        data.onRoom();
        merger.onRoom();
        rejoinIfMerged();
    }

    private void rejoinIfMerged() {
        // Having accepted a table of a later term, this member may be counted on again.
        if (!merger.isDone() || acceptor.versionInTerm(acceptor.accepted()) != 0) {
            return;
        }
        merger.stop();
        acceptor.clear();
        catalog.accept(null);
        catalog.giveUp("This member was dropped from its cluster");
        lease.clear(context.nowNanos());
        data.clear();
        outages.onTable(null, context.nowNanos());
        view = null;
        memberCount = 0;
        context.self = context.self.withId(context.randomUuid());
        publishStats(context.nowNanos());
        context.ports.events().dropped(context.self);
        sendStatus();
        finishLeaving();
    }

    public void request(CatalogRequest request, Consumer<CatalogAnswer> callback) {
        catalog.request(request, callback, nodes.isEmpty() || stopped ? null : nodes.get(0));
    }

    private void repeatRequests() {
        Outage outage = outages.current;
        if (outage != null && outages.withoutLease == Routing.Route.REFUSE) {
            catalog.giveUp(outage.describe());
        }
        if (!nodes.isEmpty()) {
            catalog.repeat(nodes.get(0), false);
        }
    }

    public void leave(Runnable callback) {
        leaving = true;
        leaveCallbacks.add(callback);
        publishStats(context.nowNanos());
        sendStatus();
        finishLeaving();
    }

    private void finishLeaving() {
        if (leaveCallbacks.isEmpty()) {
            return;
        }
        PartitionTable table = acceptor.committed();
        ClusterMember self = context.self;
        if (table == null) {
            stopped = true;
        } else if (!stopped) {
            boolean holdsSomething = table.placements().stream().anyMatch(row -> row.involves(self));
            if (!table.leaving().contains(self) || (holdsSomething && table.stayingCount() > 0)) {
                return;
            }
            if (!holdsSomething) {
                retired = true;
                data.retire();
                sendPings(context.nowNanos());
            }
        }
        List<Runnable> callbacks = List.copyOf(leaveCallbacks);
        leaveCallbacks.clear();
        callbacks.forEach(Runnable::run);
    }

    public void tick() {
        if (stopped) {
            return;
        }
        long nowNanos = context.nowNanos();
        lease.observe(nowNanos);
        lease.refresh(nowNanos);
        PartitionTable current = tableOfView();
        if (current != null) {
            lease.reviewDoubt(current, nowNanos);
        }
        // Time for which this process did not run is not held against the others.
        long elapsedNanos = Math.min(nowNanos - lastTickNanos, context.settings.pingNanos());
        outages.tick(elapsedNanos, nowNanos);
        data.tick(elapsedNanos, merger.isActive());
        lastTickNanos = nowNanos;
        merger.tick(nowNanos);
        if (nowNanos >= nextRoundNanos) {
            nextRoundNanos = nowNanos + context.settings.pingNanos();
            sendPings(nowNanos);
            sendStatus();
            coordinator.repeat();
            repeatRequests();
        } else if (confirmationDue && canConfirm()) {
            sendStatus();
        }
        publishStats(nowNanos);
    }

    private void sendPings(long nowNanos) {
        long freeBytes = context.store.freeBytes();
        long shortBytes = context.store.shortBytes();
        long allowanceBytes = context.store.allowanceBytes();
        PartitionTable table = acceptor.committed();
        int version = table == null ? 0 : table.version();
        for (Peer peer : data.peers()) {
            mailbox.send(
                    peer.member.node(),
                    new Ping(
                            context.self.id(),
                            version,
                            nowNanos,
                            retired,
                            freeBytes,
                            shortBytes,
                            allowanceBytes,
                            peer.lastReset));
        }
    }

    private void sendStatus() {
        if (!nodes.isEmpty() && !stopped) {
            mailbox.send(nodes.get(0), status());
        }
    }

    private boolean canConfirm() {
        PartitionTable accepted = acceptor.accepted();
        return accepted == null
                || accepted.version() != accepted.membersVersion()
                || lease.hasReleased(accepted, outages.deadNodes(), context.nowNanos());
    }

    private Status status() {
        confirmationDue = !canConfirm();
        if (!confirmationDue && !acceptor.hasPromised(context.self.node(), acceptor.promisedTerm())) {
            acceptor.confirm();
        }
        return new Status(
                context.self.id(),
                acceptor.promisedTerm(),
                acceptor.hasPromised(nodes.get(0), acceptor.promisedTerm()),
                confirmationDue ? 0 : acceptor.versionInTerm(acceptor.accepted()),
                acceptor.versionInTerm(acceptor.committed()),
                leaving,
                outages.deadNodes(),
                outages.acceptsLoss(),
                data.reports());
    }

    /** The table in force, if it lists just the view's members and no other term is in the making. */
    private @Nullable PartitionTable tableOfView() {
        PartitionTable table = acceptor.committed();
        boolean matches = table != null
                && acceptor.versionInTerm(table) != 0
                && table.members().size() == nodes.size()
                && table.members().stream().allMatch(member -> nodes.contains(member.node()));
        return matches ? table : null;
    }

    private void publishStats(long nowNanos) {
        PartitionTable table = acceptor.committed();
        boolean serving = table != null && lease.isHeld(nowNanos);
        PartitionTable current = tableOfView();
        boolean allPresent = current != null
                && !lease.isInDoubt(nowNanos)
                && lease.silentSince(current, nowNanos - context.settings.leaseNanos())
                        .isEmpty();
        boolean inStep = data.lagNanos() < context.settings.leaseNanos()
                && data.reports().isEmpty()
                && !data.scrubber.suspectsDamage();
        stats = new ClusterStats(
                serving && !leaving,
                serving && allPresent && tableIsSettled && inStep,
                table == null ? 0 : table.members().size(),
                data.ownedCount(),
                data.backupCount(),
                table == null ? 0 : table.pending(),
                announcer.migrationsCompleted(),
                announcer.partitionsLost(),
                data.window.usedBytes(),
                data.lagNanos());
    }
}
