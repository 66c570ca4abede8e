package io.filbert.cluster.control;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.wire.ControlMessage.Ping;
import io.filbert.cluster.wire.ControlMessage.Pong;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The lease that this member holds and those that it has granted. Control thread only, but for {@link #isHeld}.
 *
 * <p>A member serves while a majority of its table, itself included, has answered a ping sent less than a lease ago.
 * Members answer only those that their accepted table lists, and do not confirm a table that drops somebody until their
 * last answer to it has run out. So once half of a table has confirmed dropping a member, that member is not serving.
 * A member that is known to be dead serves nothing, so its own lease is not waited for. It confirms nothing either, so
 * whoever reports its death waits out the answers that it may have given before dropping anybody else.
 */
public final class Lease {
    private static final long NEVER = Long.MIN_VALUE;

    /** Granters wait a tenth longer than holders serve, to cover clocks that run at different rates. */
    private static final int DRIFT_DIVISOR = 10;

    private final Context context;
    private final Acceptor acceptor;
    private final Map<UUID, Long> answeredPingNanos = new HashMap<>();
    private final Map<UUID, Long> grantEndNanos = new HashMap<>();
    private long lastActiveNanos;
    private long doubtStartNanos;
    private long doubtEndNanos = NEVER;
    private long grantsOfDeadEndNanos = NEVER;
    private boolean othersExpected;
    private boolean suspended;
    private volatile long endNanos = NEVER;

    Lease(Context context, Acceptor acceptor) {
        this.context = context;
        this.acceptor = acceptor;
        this.lastActiveNanos = context.nowNanos();
    }

    public boolean isHeld(long nowNanos) {
        return nowNanos < endNanos;
    }

    /** Says that there are other members, so that from now on a pause can get this one dropped. */
    void expectOthers() {
        othersExpected = true;
    }

    /** Notices a pause of this process. Called before anything else that the control thread does. */
    void observe(long nowNanos) {
        if (othersExpected && nowNanos - lastActiveNanos > 2 * context.settings.leaseNanos()) {
            doubt(nowNanos);
        }
        lastActiveNanos = nowNanos;
    }

    /**
     * Whether the others may have dropped this member. After a pause it is they who seem silent, so a member in doubt
     * must not form a cluster without them until they have had time to be heard.
     */
    boolean isInDoubt(long nowNanos) {
        return nowNanos < doubtEndNanos;
    }

    void endDoubt() {
        doubtEndNanos = NEVER;
    }

    /**
     * Ends the doubt if all members of a table that matches the view still list this one, a whole lease after the doubt
     * arose. Their first answers do not settle it: the failure detectors may be about to act on the silence.
     */
    void reviewDoubt(PartitionTable table, long nowNanos) {
        long calmNanos = doubtStartNanos + context.settings.leaseNanos();
        if (isInDoubt(nowNanos)
                && nowNanos >= calmNanos
                && silentSince(table, calmNanos).isEmpty()) {
            endDoubt();
        }
    }

    /** The other members of the table that have granted no lease for a ping sent at that time or later. */
    List<ClusterMember> silentSince(PartitionTable table, long sentNanos) {
        return table.members().stream()
                .filter(m -> !m.equals(context.self) && answeredPingNanos.getOrDefault(m.id(), NEVER) < sentNanos)
                .toList();
    }

    private void doubt(long nowNanos) {
        doubtStartNanos = nowNanos;
        doubtEndNanos = nowNanos + context.settings.failureTimeoutNanos() * 3 / 2;
    }

    /** Returns the answer to a ping, or null if the sender is a stranger. */
    @Nullable
    Pong onPing(Ping ping, long nowNanos) {
        PartitionTable accepted = acceptor.accepted();
        if (accepted == null) {
            return null;
        }
        boolean listed = accepted.lists(ping.id());
        if (listed && accepted.hasDroppedSince(ping.id(), ping.version())) {
            return null; // It is back, but would still serve what it owned before.
        }
        if (ping.retired()) {
            grantEndNanos.remove(ping.id());
        } else if (listed) {
            grantEndNanos.put(ping.id(), endOfGrant(nowNanos));
        }
        if (!listed && accepted.departureOf(ping.id()) == null) {
            return null;
        }
        return new Pong(context.self.id(), ping.id(), ping.sentNanos(), listed);
    }

    void onPong(Pong pong, long nowNanos) {
        if (!pong.to().equals(context.self.id())) {
            return;
        }
        if (!pong.granted()) {
            doubt(nowNanos);
            return;
        }
        answeredPingNanos.merge(pong.id(), pong.sentNanos(), Math::max);
        if (!isHeld(nowNanos)) {
            refresh(nowNanos);
        }
    }

    void onDeath(long nowNanos) {
        grantsOfDeadEndNanos = endOfGrant(nowNanos);
    }

    private long endOfGrant(long nowNanos) {
        long leaseNanos = context.settings.leaseNanos();
        return nowNanos + leaseNanos + leaseNanos / DRIFT_DIVISOR;
    }

    /** Whether every lease that this member or a dead one has granted to the living that the table omits has ended. */
    boolean hasReleased(PartitionTable table, List<UUID> deadNodes, long nowNanos) {
        grantEndNanos.values().removeIf(end -> end <= nowNanos);
        for (ClusterMember member : acceptor.quorum().members()) {
            if (acceptor.quorum().isDead(member, deadNodes)) {
                grantEndNanos.remove(member.id());
            }
        }
        return grantEndNanos.keySet().stream().allMatch(table::lists)
                && (grantsOfDeadEndNanos <= nowNanos
                        || acceptor.quorum().members().stream()
                                .allMatch(m ->
                                        table.lists(m.id()) || acceptor.quorum().isDead(m, deadNodes)));
    }

    /** Stops or resumes serving, whatever the pings say. */
    void suspend(boolean suspend, long nowNanos) {
        suspended = suspend;
        refresh(nowNanos);
    }

    /** Works the lease out again. Accepted tables count too, as they may be in force elsewhere already. */
    void refresh(long nowNanos) {
        PartitionTable committed = acceptor.committed();
        if (suspended || committed == null) {
            endNanos = NEVER;
            return;
        }
        long end = endUnder(committed.members());
        for (List<ClusterMember> roll : acceptor.quorum().configurations()) {
            end = Math.min(end, endUnder(roll));
        }
        endNanos = end;
        answeredPingNanos.values().removeIf(sent -> nowNanos - sent > context.settings.leaseNanos());
    }

    private long endUnder(List<ClusterMember> members) {
        int needed = members.size() / 2;
        if (needed == 0) {
            return Long.MAX_VALUE;
        }
        long[] answered = new long[members.size()];
        for (int i = 0; i < answered.length; i++) {
            answered[i] = answeredPingNanos.getOrDefault(members.get(i).id(), NEVER);
        }
        Arrays.sort(answered);
        return answered[answered.length - needed] + context.settings.leaseNanos();
    }

    /** Starts a new life, which knows that a cluster is out there and so is in no hurry to found one. */
    void clear(long nowNanos) {
        answeredPingNanos.clear();
        grantEndNanos.clear();
        doubt(nowNanos);
        suspended = false;
        endNanos = NEVER;
    }
}
