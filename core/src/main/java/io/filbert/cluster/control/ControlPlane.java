package io.filbert.cluster.control;

import io.filbert.catalog.CatalogAnswer;
import io.filbert.catalog.CatalogRequest;
import io.filbert.cluster.port.ClusterStats;
import io.filbert.cluster.port.Context;
import io.filbert.cluster.port.OnSplit;
import io.filbert.cluster.port.Restored;
import io.filbert.cluster.port.Routing;
import io.filbert.cluster.replication.DataPlane;
import io.filbert.cluster.table.ClusterView;
import io.filbert.cluster.table.Outage;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.table.Standing;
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
import io.filbert.cluster.wire.ControlMessage.RaiseLevel;
import io.filbert.cluster.wire.ControlMessage.Refuse;
import io.filbert.cluster.wire.ControlMessage.Status;
import io.filbert.cluster.wire.Mailbox;
import java.util.List;
import java.util.OptionalLong;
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
    private final Acceptor acceptor = new Acceptor();
    private final Coordinator coordinator;
    private final CatalogReplica catalog;
    private final Merger merger;
    private final Announcer announcer;
    private final GroupView group = new GroupView();
    private final Pinger pinger;
    private final Handover handover;
    private final StatusReporter reporter;
    private final Voter voter;
    private final Vitals vitals;
    private final StateKeeper keeper;

    public final DataPlane data;
    public final Mailbox mailbox;
    public final Lease lease;
    public final Outages outages;

    /** Any thread runs it when the store has made room, or has read from its disk. */
    public final Runnable roomMade;

    public OnSplit onSplit = OnSplit.MAJORITY;
    /** A promise that leaves once it is saved. */
    private @Nullable Runnable unsavedPromise;

    /** That of the store's entries, if it has any from an earlier life. */
    private OptionalLong hashSeed = OptionalLong.empty();

    private @Nullable String damage;

    /** Until when a term that this member has promised is likely to take it in. */
    private long awaitedUntilNanos;

    private long lastTickNanos;
    private long nextRoundNanos;

    /** This process was refused, is closing, or left before it had joined. It takes no further part. */
    private boolean stopped;

    public volatile @Nullable ClusterView view;
    public volatile int memberCount;
    public volatile Standing standing = Standing.NONE;
    public volatile boolean last;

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
        this.pinger = new Pinger(context, mailbox, acceptor, lease, data);
        this.handover = new Handover(context, data, pinger);
        this.keeper = new StateKeeper(context, acceptor, catalog, this::onSaved);
        this.reporter = new StatusReporter(context, mailbox, group, acceptor, lease, outages, data, handover, keeper);
        this.voter = new Voter(context, mailbox, acceptor, lease, data, catalog, merger, reporter, keeper);
        this.vitals = new Vitals(context, group, acceptor, lease, data, announcer, handover);
        this.roomMade = context.coalesced(this::onRoom);
        this.lastTickNanos = context.nowNanos();
        this.nextRoundNanos = lastTickNanos;
        this.awaitedUntilNanos = lastTickNanos;
    }

    public ClusterStats stats() {
        return vitals.stats();
    }

    public void restore(byte[] bytes) {
        StoredState state = keeper.restore(bytes);
        if (state == null) {
            return;
        }
        adoptHashSeed(state.hashSeed());
        context.ports.events().catalogChanged(context.catalog.apply(state.catalog()));
        // The earlier process may have granted leases.
        lease.onDeath(context.nowNanos());
    }

    public boolean resume(Restored found) {
        if (acceptor.isRestarted()) {
            damage = found.damage();
            data.resume(found);
        }
        return acceptor.isRestarted();
    }

    private void adoptHashSeed(long seed) {
        if (!hashSeed.equals(OptionalLong.of(seed))) {
            data.dropLeftovers();
            context.store.adoptHashSeed(seed);
            hashSeed = OptionalLong.of(seed);
        }
    }

    private void onSaved() {
        Runnable promise = unsavedPromise;
        unsavedPromise = null;
        if (!stopped && promise != null) {
            promise.run();
        }
        reporter.confirmIfDue();
    }

    public void onView(List<UUID> newNodes) {
        if (!newNodes.contains(context.self.node())) {
            throw new IllegalArgumentException("A view must include this member");
        }
        if (stopped) {
            return;
        }
        PartitionTable accepted = acceptor.accepted();
        if (context.self.isPersistent() && handover.isLeaving() && accepted != null && accepted.stayingCount() == 0) {
            // The others have stopped under that table, and their word that it is in force has not come.
            stop();
            handover.end();
            return;
        }
        if (newNodes.size() > 1) {
            lease.expectOthers();
        }
        outages.onView();
        if (group.set(newNodes)) {
            acceptor.hearOf(1);
        }
        coordinator.onView(group.nodes());
        reporter.send();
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
            reporter.send();
            coordinator.repeat();
        }
    }

    public void stop() {
        stopped = true;
        group.clear();
        lease.suspend(true, context.nowNanos());
    }

    @Override
    public int acceptedLevel() {
        PartitionTable accepted = acceptor.accepted();
        return accepted == null ? 0 : accepted.level();
    }

    @Override
    public void onMismatch(UUID node, String who, boolean givesWay) {
        if (stopped || !group.nodes().contains(node)) {
            return;
        }
        if (givesWay) {
            giveUpJoining(who);
            return;
        }
        LOG.error("Staying apart from {}", who);
        // Members that coordinate nothing would not hear from each other otherwise. That goes for this one too.
        group.nodes().forEach(mailbox::introduceTo);
        group.exclude(node);
        coordinator.onView(group.nodes());
        reporter.send();
    }

    @Override
    public void onMessage(UUID node, ControlMessage message) {
        if (stopped) {
            return;
        }
        long nowNanos = context.nowNanos();
        lease.observe(nowNanos);
        if (message instanceof Ping ping) {
            pinger.onPing(node, ping, nowNanos);
        } else if (message instanceof Pong pong) {
            pinger.onPong(pong, nowNanos);
        } else if (message instanceof Status status) {
            coordinator.onStatus(node, status);
        } else if (message instanceof Prepare prepare) {
            acceptor.hearOf(prepare.highestVersion());
            group.onPrepare(node);
            awaitedUntilNanos = nowNanos + context.settings.failureTimeoutNanos();
            promise(node, prepare.term());
        } else if (message instanceof Promise promise) {
            coordinator.onPromise(node, promise);
        } else if (message instanceof NoQuorum verdict) {
            if (acceptor.hasPromised(node, verdict.term()) && acceptor.versionInTerm(acceptor.accepted()) == 0) {
                outages.onNoQuorum(verdict.missing());
            }
        } else if (message instanceof Refuse refusal) {
            onRefuse(node, refusal);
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
        } else if (message instanceof RaiseLevel raise) {
            coordinator.onRaiseLevel(node, raise.level());
        }
    }

    private void promise(UUID node, long term) {
        if (node.equals(group.coordinator()) && !voter.onPrepare(node, term, onSplit, context.nowNanos())) {
            unsavedPromise = () -> promise(node, term);
        }
    }

    private void onRefuse(UUID node, Refuse refusal) {
        if (!acceptor.hasPromised(node, refusal.term())) {
            return;
        }
        giveUpJoining(Refusals.explain(context, refusal, damage));
    }

    private void onPropose(UUID node, Propose propose, long nowNanos) {
        PartitionTable table = propose.table();
        if (!acceptor.hasPromised(node, table.term()) || !table.lists(context.self.id())) {
            return;
        }
        // A coordinator proposes a table only after committing the one before.
        commit(table.term(), table.version() - 1, nowNanos);
        String objection = voter.objectionTo(propose);
        if (objection != null) {
            giveUpJoining("the running cluster: " + objection);
            return;
        }
        if (voter.accept(propose, nowNanos)) {
            PartitionTable committed = acceptor.committed();
            memberCount = committed == null
                    ? 0
                    : Math.min(committed.members().size(), table.members().size());
        }
        reporter.send();
    }

    private void giveUpJoining(String whomAndWhy) {
        stop();
        context.ports.events().refused("Cannot join " + whomAndWhy);
    }

    private void commit(long term, int version, long nowNanos) {
        if (term < acceptor.promisedTerm() && context.self.isPersistent()) {
            // The newer term relies on this member's word that it does not serve what it has read from its disk.
            return;
        }
        PartitionTable before = acceptor.committed();
        PartitionTable table = acceptor.commit(term, version);
        if (table == null) {
            return;
        }
        if (before == null) {
            adoptHashSeed(table.hashSeed());
            lease.endDoubt();
        } else if (table.hasDroppedSince(context.self.id(), before.version())) {
            LOG.info("This member is back in its cluster, and keeps only the partitions that waited for it");
            context.ports.events().dropped(context.self);
        }
        memberCount = table.members().size();
        standing = table.toStanding();
        // The rows may name a version of the backup counts that only this update has.
        boolean catalogChanged = catalog.commit();
        data.install(before, table);
        keeper.save();
        if (before == null || before.term() != table.term()) {
            // A member that was merging is listed again if the side that beat it has gone.
            merger.stop();
            lease.suspend(false, nowNanos);
            pinger.sendPings(nowNanos);
            data.wakeAll();
        }
        outages.onTable(table, nowNanos);
        last = table.members().stream()
                .allMatch(m -> m.equals(context.self) || table.leaving().contains(m));
        ClusterView newView = table.toView();
        view = newView;
        vitals.onTable(table, nowNanos);
        announcer.announce(before, table, newView);
        if (before == null || before.term() != table.term()) {
            catalog.repeat(group.nodes().get(0), true);
        }
        if (catalogChanged) {
            data.wakeAll();
            reporter.send();
        }
        finishLeaving();
    }

    private void onMerge(UUID node, PartitionTable winner, long nowNanos) {
        PartitionTable accepted = acceptor.accepted();
        if (accepted == null || !acceptor.hasPromised(node, winner.term())) {
            return;
        }
        if (!merger.isActive()) {
            if (acceptor.isRestarted()) {
                LOG.info("The cluster has gone on without this member, which rejoins and fetches what it has missed");
            } else {
                LOG.warn(
                        "The cluster has gone on without this member, which stops serving and will rejoin{}",
                        context.self.isPersistent() ? "" : " empty");
            }
            lease.suspend(true, nowNanos);
        }
        if (acceptor.isRestarted()) {
            merger.offerTo(winner, accepted, data.storedCopies());
        } else {
            merger.offerTo(winner, acceptor.committed(), List.of());
        }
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
        vitals.publish(context.nowNanos());
        context.ports.events().dropped(context.self);
        reporter.send();
        finishLeaving();
    }

    public void request(CatalogRequest request, Consumer<CatalogAnswer> callback) {
        catalog.request(request, callback, group.coordinator());
    }

    public void raiseLevel(int level) {
        UUID coordinatorNode = group.coordinator();
        if (coordinatorNode != null) {
            mailbox.send(coordinatorNode, new RaiseLevel(level));
        }
    }

    private void repeatRequests() {
        Outage outage = outages.current;
        if (outage != null && outages.withoutLease == Routing.Route.REFUSE) {
            catalog.giveUp(outage.describe());
        }
        UUID coordinatorNode = group.coordinator();
        if (coordinatorNode != null) {
            catalog.repeat(coordinatorNode, false);
        }
    }

    public void leave(boolean forGood, Runnable callback) {
        handover.begin(forGood, callback);
        vitals.publish(context.nowNanos());
        reporter.send();
        finishLeaving();
    }

    public void announceStop(Runnable callback) {
        handover.onlyAnnounces = true;
        leave(false, callback);
    }

    private void finishLeaving() {
        PartitionTable table = acceptor.committed();
        if (table != null && !stopped) {
            handover.review(table);
            if (context.self.isPersistent() && table.stayingCount() == 0) {
                // The whole cluster is stopping. This table stays the last, so that all members find their places
                // again.
                stop();
            }
        } else if (handover.isLeaving() && !isBeingTakenIn()) {
            stop();
            handover.end();
        }
    }

    /** See {@code Cluster.isBeingTakenIn}. */
    public boolean isBeingTakenIn() {
        Outage outage = outages.current;
        return context.self.hasImageOnly()
                && !stopped
                && view == null
                && context.nowNanos() < awaitedUntilNanos
                && (outage == null || !outage.minority());
    }

    public void tick() {
        if (stopped) {
            return;
        }
        long nowNanos = context.nowNanos();
        lease.observe(nowNanos);
        lease.refresh(nowNanos);
        PartitionTable current = group.matchingTable(acceptor);
        if (current != null) {
            lease.reviewDoubt(current, nowNanos);
        }
        // Time for which this process did not run is not held against the others.
        long elapsedNanos = Math.min(nowNanos - lastTickNanos, context.settings.pingNanos());
        outages.tick(elapsedNanos, nowNanos);
        Outage outage = outages.current;
        if (handover.isLeaving() && context.self.isPersistent() && outage != null && outage.minority()) {
            // Nobody can take its entries, and they are safe on its disk.
            stop();
            handover.end();
            return;
        }
        if (view == null) {
            finishLeaving();
        }
        data.tick(elapsedNanos, merger.isActive());
        lastTickNanos = nowNanos;
        merger.tick(nowNanos);
        if (nowNanos >= nextRoundNanos) {
            nextRoundNanos = nowNanos + context.settings.pingNanos();
            pinger.sendPings(nowNanos);
            reporter.send();
            coordinator.repeat();
            repeatRequests();
        } else {
            reporter.confirmIfDue();
        }
        vitals.publish(nowNanos);
    }

    /** For the data plane, which is built before the reporter. */
    private void sendStatus() {
        reporter.send();
    }
}
