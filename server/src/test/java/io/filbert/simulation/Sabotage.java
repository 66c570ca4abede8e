package io.filbert.simulation;

/** Breaks one invariant from outside, through the ports, to show that the simulation would notice. */
enum Sabotage {
    NONE,
    /** One writer: a replica stores records that come from a former owner. */
    ACCEPT_OLD_OWNER,
    /** Commit: a write is answered before its backups have it. */
    ANSWER_WRITES_EARLY,
    /** Nothing uncommitted is seen: a read is answered before what it saw is committed. */
    ANSWER_READS_EARLY,
    /** Forward only: a backup cannot see gaps, so it no longer holds a prefix of the stream. */
    HIDE_GAPS,
    /** Safe order: a backup's silence is taken for an acknowledgement. */
    TIME_OUT_AS_ACK,
    /** Safe order: an owner goes on writing while its partition is frozen for a handover. */
    IGNORE_FREEZE,
    /** Lease: an owner serves without one. */
    IGNORE_LEASE,
    /** Quorum: every side of a split goes on. */
    IGNORE_QUORUM,
    /** Known dead: a firewall's refusal is taken for a death. */
    TRUST_REFUSALS,
    /** At most once: a forwarded write with an unknown outcome is sent again. */
    REPEAT_UNKNOWN_WRITES,
    /** A good copy stays: one is given up without a look at the one that remains. */
    SKIP_INSPECTION,
    /** Expiry: backups do not hear of the reads that keep an entry alive. */
    LOSE_TOUCHES,
    /** Locks: backups do not hear of them. */
    LOSE_LOCKS,
    /** Queues: backups do not hear of new items. */
    LOSE_OFFERS,
    /** Queues: backups do not hear that items have left. */
    LOSE_POLLS,
    /** Ids, counters and the CP structures: backups hear only of each entry's first value. */
    LOSE_UPDATES,
    /** Durable commit: an owner answers before its own disk has the write. */
    ANSWER_BEFORE_SYNC,
    /** Durable commit: a backup acknowledges before its disk has the write. */
    ACKNOWLEDGE_BEFORE_SYNC,
    /** Durable votes: a member promises and confirms before its state is saved. */
    VOTE_BEFORE_SAVE,
    /** Unreachable data waits: a restarted cluster goes on without some of its members. */
    GO_ON_WITHOUT_ALL,
    /** Safe order: a learner's copy counts before it is synced. */
    TAKE_UNSYNCED_COPY,
    /** Levelling: a returning member's leftovers are taken as they are. */
    SKIP_LEVELLING
}
