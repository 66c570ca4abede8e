package io.filbert.cluster.control;

import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.table.Quorum;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A member's side of agreeing on tables: a Paxos acceptor. A table is committed once every member that it lists has
 * accepted it, and those members must make up the {@link Quorum} of the tables before. Control thread only.
 */
final class Acceptor {
    private record Vote(@Nullable PartitionTable table, Quorum quorum) {}

    private long promisedTerm;
    private int highestVersion;
    private @Nullable UUID promisedNode;
    private @Nullable PartitionTable accepted;
    private @Nullable PartitionTable committed;
    private Quorum quorum = Quorum.NONE;
    private boolean hasVoted;
    private long changes;
    private boolean restarted;

    /** What was accepted before, until the newer table is confirmed. */
    private @Nullable Vote earlier;

    /** A stored table may have been confirmed, so it is never taken back. Nobody holds the stored promise any more. */
    void restore(StoredState state) {
        promisedTerm = state.promisedTerm();
        highestVersion = state.highestVersion();
        accepted = state.accepted();
        quorum = state.quorum();
        restarted = highestVersion > 0;
    }

    /** Whether it has restored what an earlier process knew of a cluster, and has put no table in force since. */
    boolean isRestarted() {
        return restarted;
    }

    /** Rises with each change that has to survive a restart. */
    long changes() {
        return changes;
    }

    long promisedTerm() {
        return promisedTerm;
    }

    /** Of all the tables that this process has confirmed or heard of, in any life. Above 0, a cluster may exist. */
    int highestVersion() {
        return highestVersion;
    }

    /** Whether this process has confirmed a table, in any life. */
    boolean hasVoted() {
        return hasVoted;
    }

    void hearOf(int version) {
        highestVersion = Math.max(highestVersion, version);
    }

    /** The newest table that this member has agreed to, which may be the committed one. */
    @Nullable
    PartitionTable accepted() {
        return accepted;
    }

    /** The table in force. */
    @Nullable
    PartitionTable committed() {
        return committed;
    }

    Quorum quorum() {
        return quorum;
    }

    /** Promises a term unless a higher one, or the same one to another coordinator, has been promised. */
    boolean promise(UUID coordinator, long term) {
        if (term > promisedTerm) {
            promisedTerm = term;
            promisedNode = coordinator;
            changes++;
        }
        return hasPromised(coordinator, term);
    }

    boolean hasPromised(UUID coordinator, long term) {
        return term == promisedTerm && coordinator.equals(promisedNode);
    }

    /** Accepts a table of the promised term unless it is a repeat. */
    boolean accept(PartitionTable table, Quorum met) {
        if (accepted != null && PartitionTable.BY_BALLOT.compare(table, accepted) <= 0) {
            return false;
        }
        earlier = new Vote(accepted, quorum);
        accepted = table;
        quorum = met.plus(table.members());
        changes++;
        return true;
    }

    /** The accepted table may be committed from now on: its coordinator is told of it, or is this process and commits. */
    void confirm() {
        earlier = null;
        if (accepted != null) {
            hasVoted = true;
            hearOf(accepted.version());
        }
    }

    /**
     * Takes back a table that was never confirmed, and returns whether there was one. It cannot have been committed, and
     * would otherwise make the next term wait for a majority of its members.
     */
    boolean retract() {
        Vote vote = earlier;
        earlier = null;
        if (vote != null) {
            accepted = vote.table();
            quorum = vote.quorum();
            changes++;
        }
        return vote != null;
    }

    /** Puts the accepted table in force if it is the one named, and returns it unless it was in force already. */
    @Nullable
    PartitionTable commit(long term, int version) {
        if (accepted == null || accepted.term() != term || accepted.version() != version || isCommitted(accepted)) {
            return null;
        }
        earlier = null;
        committed = accepted;
        restarted = false;
        changes += quorum.configurations().size() > 1 ? 1 : 0;
        quorum = Quorum.NONE.plus(committed.members());
        return committed;
    }

    private boolean isCommitted(PartitionTable table) {
        return committed != null && PartitionTable.BY_BALLOT.compare(table, committed) == 0;
    }

    /** The table's version if it belongs to the promised term, else 0. */
    int versionInTerm(@Nullable PartitionTable table) {
        return table != null && table.term() == promisedTerm ? table.version() : 0;
    }

    /** Forgets the tables for a new life. The promise binds the process, and stays. */
    void clear() {
        accepted = null;
        earlier = null;
        committed = null;
        quorum = Quorum.NONE;
        changes++;
    }
}
