package io.filbert.object;

import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.SlotWords;

/**
 * The arithmetic of time-to-live and max-idle.
 *
 * <p>Reads keep an idle entry alive, and a backup that takes over has to know of them. Sending each would make every
 * read a write. So a backup holds an idle deadline rounded up to the next <em>step</em>, and hears only when a read
 * moves the deadline into a later step. An entry can then outlive its max-idle by a step after a failover or a
 * migration, but never goes early.
 *
 * <p>Members' steps do not line up, so a new owner cannot tell what its backups hold. An idle deadline that came from
 * another member is therefore odd, one that was set here is even, and the first read of an odd one is always sent.
 */
public final class Lifetimes {
    private static final long MAX_STEP_MILLIS = 1000;
    private static final int MIN_STEPS_PER_IDLE_TIME = 8;

    private Lifetimes() {}

    /** Sets the lifetime of an entry that is written now. A time of 0 is forever. */
    public static void start(EntryMeta meta, long ttlMillis, long maxIdleMillis, long nowMillis) {
        meta.ttlMillis = finite(ttlMillis, nowMillis);
        meta.maxIdleMillis = finite(maxIdleMillis, nowMillis);
        long ttlDeadline = meta.ttlMillis == 0 ? SlotWords.NEVER : nowMillis + meta.ttlMillis;
        meta.ttlDeadline = meta.maxIdleMillis == 0 ? SlotWords.NEVER : ttlDeadline;
        meta.deadline =
                meta.maxIdleMillis == 0 ? ttlDeadline : earlier(even(nowMillis + meta.maxIdleMillis), ttlDeadline);
    }

    /** The deadline of an entry whose idle clock is restarted now. */
    public static long deadlineAfterUse(EntryRecord entry, long nowMillis) {
        long after = even(Math.max(entry.words().deadline(), nowMillis + entry.maxIdleMillis()));
        return earlier(Math.min(after, SlotWords.MAX_TIME), entry.ttlDeadline());
    }

    /** Whether backups have to hear that an entry's idle deadline is put off to this one. */
    public static boolean isNewsToBackups(EntryRecord entry, long deadline) {
        long before = entry.words().deadline();
        long known = before == even(before) ? roundUp(before, entry.maxIdleMillis(), entry.ttlDeadline()) : before;
        return before != SlotWords.NEVER && deadline > known;
    }

    /** Marks a deadline as another member's. */
    public static void inherit(EntryMeta meta) {
        if (meta.maxIdleMillis != 0) {
            meta.deadline = earlier(meta.deadline | 1, meta.ttlDeadline);
        }
    }

    static long stepMillis(long maxIdleMillis) {
        return Math.max(1, Math.min(maxIdleMillis / MIN_STEPS_PER_IDLE_TIME, MAX_STEP_MILLIS));
    }

    /** A deadline that no read has passed without telling the backups. Unlike the next, it rounds only once. */
    public static long deadlineForDisk(EntryMeta meta) {
        return meta.deadline == even(meta.deadline) ? deadlineForBackups(meta) : meta.deadline;
    }

    /** The deadline that other members are told. */
    static long deadlineForBackups(EntryMeta meta) {
        return meta.maxIdleMillis == 0 ? meta.deadline : roundUp(meta.deadline, meta.maxIdleMillis, meta.ttlDeadline);
    }

    /**
     * Stops short of the time-to-live's end, so that a use still moves the deadline on a member that inherits it. That
     * use has to be replicated, as the former owner may be a backup with the exact deadline.
     */
    private static long roundUp(long deadline, long maxIdleMillis, long ttlDeadline) {
        long step = stepMillis(maxIdleMillis);
        long last = ttlDeadline == SlotWords.NEVER ? ttlDeadline : Math.max(deadline, ttlDeadline - 2);
        return earlier((deadline + step - 1) / step * step, last);
    }

    /** A time that would end in centuries is forever. */
    private static long finite(long millis, long nowMillis) {
        return millis > (SlotWords.MAX_TIME - nowMillis) / 2 ? 0 : millis;
    }

    private static long even(long millis) {
        return (millis + 1) & ~1;
    }

    private static long earlier(long deadline, long ttlDeadline) {
        return ttlDeadline == SlotWords.NEVER ? deadline : Math.min(deadline, ttlDeadline);
    }
}
