package io.filbert.server.importer;

import org.jspecify.annotations.Nullable;

/**
 * What the import last gave the target for one key. It is the base of a three-way merge: a side that differs from it has
 * changed. So a change that the source never announced is copied, while one that an application made at the target stays.
 */
final class Note {
    /** In the place of a value's fingerprint, which is odd. */
    static final long NOTHING = 0;

    static final long REMOVAL = 2;

    /** How far the clocks of the import and the clusters may be apart. */
    static final long CLOCK_SLACK_MILLIS = 2000;

    /** How much later a copy may expire, given the clocks and the time that its write was on the way. */
    private static final long LIFETIME_SLACK_MILLIS = 5000;

    private static final long UNKNOWN_LIFETIME = -1;

    // The value that was copied, and its lifetime at the source.
    long copied = NOTHING;
    long ttlEnd;
    long maxIdle;

    /** What a write was to leave behind, until its outcome is known. */
    long attempted = NOTHING;

    /** As last seen. It becomes {@link Entry#NEVER} once the entry is known to have gone before its time. */
    long sourceDeadline;

    /** As last seen. */
    long targetDeadline;

    /** Whether somebody else has written or removed the target's entry. */
    boolean isTaken;

    /** Whether somebody else has put off the end of the target's entry. */
    boolean isUsed;

    /** The number of the newest {@link Walk} when the key was last looked at. */
    int stamp;

    boolean isBlank() {
        return copied == NOTHING && attempted == NOTHING && !isTaken;
    }

    /** Notes that the target has the source's entry. */
    void copied(Entry source, long deadlineOfCopy) {
        copied = source.print();
        ttlEnd = source.ttlEnd();
        maxIdle = source.maxIdle();
        sourceDeadline = source.deadline();
        targetDeadline = deadlineOfCopy;
        attempted = NOTHING;
        isTaken = false;
    }

    /** Treats the target's entry as an old copy, which the source's replaces. */
    void claim(Entry target) {
        copied = target.print();
        maxIdle = UNKNOWN_LIFETIME;
        sourceDeadline = Entry.NEVER;
        targetDeadline = target.deadline();
        attempted = NOTHING;
    }

    /**
     * Says what has happened to the key, and remembers what a later look could no longer see.
     *
     * @param origin of the look, which may say how the source's entry has gone
     */
    Verdict judge(@Nullable Entry source, @Nullable Entry target, Lead.Origin origin, long now) {
        if (target == null) {
            return source == null ? Verdict.GONE : judgeAbsentCopy(source, now);
        }
        if (target.print() == attempted) {
            claim(target);
        }
        if (source == null && copied == NOTHING) {
            return Verdict.TARGET_ONLY;
        }
        if (source != null && source.print() == target.print() && (isTaken || copied != source.print())) {
            copied(source, target.deadline());
        }
        isTaken |= target.print() != copied;
        // The deadline of a copy with a max-idle was read back, and so is exact.
        isUsed |= target.deadline() - targetDeadline > (maxIdle > 0 ? 0 : LIFETIME_SLACK_MILLIS);
        targetDeadline = target.deadline();
        return source == null ? judgeAbsentOriginal(origin, now) : judgeBoth(source, target, now);
    }

    private Verdict judgeAbsentCopy(Entry source, long now) {
        if (attempted == REMOVAL) {
            copied = NOTHING;
            attempted = NOTHING;
        }
        isTaken |= copied != NOTHING && targetDeadline - now > CLOCK_SLACK_MILLIS;
        if (!isTaken) {
            return Verdict.MISSING;
        }
        return source.print() == copied ? Verdict.TARGET_REMOVED : Verdict.CONFLICT;
    }

    /** A session whose user has moved to the target expires or is evicted at the source, and must not go with that. */
    private Verdict judgeAbsentOriginal(Lead.Origin origin, long now) {
        if (origin == Lead.Origin.EVICTION_EVENT) {
            // So later looks, too, take it for expired.
            sourceDeadline = now;
        }
        if (origin == Lead.Origin.REMOVAL_EVENT || sourceDeadline - now > CLOCK_SLACK_MILLIS) {
            sourceDeadline = Entry.NEVER;
            // Without an event that says so, it may have been an eviction.
            boolean mayBeNeeded = isTaken || (isUsed && origin != Lead.Origin.REMOVAL_EVENT);
            return mayBeNeeded ? Verdict.CONFLICT : Verdict.NOT_REMOVED;
        }
        return isTaken || isUsed ? Verdict.TARGET_ONLY : Verdict.EXPIRED;
    }

    private Verdict judgeBoth(Entry source, Entry target, long now) {
        sourceDeadline = source.deadline();
        if (isTaken) {
            return source.print() == copied ? Verdict.TARGET_CHANGED : Verdict.CONFLICT;
        }
        if (source.print() != copied) {
            return Verdict.OLD_VALUE;
        }
        if (source.ttlEnd() != ttlEnd || source.maxIdle() != maxIdle) {
            return Verdict.OLD_LIFETIME;
        }
        if (target.maxIdle() != maxIdle
                || (target.ttlEnd() == Entry.NEVER) != (ttlEnd == Entry.NEVER)
                || (maxIdle == 0 && Math.abs(target.ttlEnd() - ttlEnd) > LIFETIME_SLACK_MILLIS)) {
            return Verdict.TARGET_RETIMED;
        }
        // Reads make no events, and one may come at the last moment. So the copy stays well ahead of the original.
        return maxIdle > 0 && (target.deadline() < source.deadline() || target.deadline() - now < maxIdle / 2)
                ? Verdict.IDLING
                : Verdict.SAME;
    }
}
