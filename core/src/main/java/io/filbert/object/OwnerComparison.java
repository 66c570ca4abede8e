package io.filbert.object;

import io.filbert.store.disk.OnDisk;
import io.filbert.store.record.EntryMeta;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The owner's side of a {@link ComparisonSide comparison}. It lists its objects and sends their state. Then, round after round, it sends
 * the sums of groups of entries, hears the learner's entries in the groups that differ, and says which of those may
 * stay. That verdict comes with the owner's other entries in those groups.
 */
public final class OwnerComparison extends ComparisonSide {
    /** How much later than a copy would set it a deadline may stay, beside a step of its max-idle. */
    public static final long TOLERANCE_MILLIS = 250;

    /** Sums and digests together are smallest near this size if 1% of the entries differ. */
    private static final int GROUP_ENTRIES = 12;

    private final int fromBackups;
    private final int toBackups;
    private boolean begun;

    /** The learner is level before this place. */
    private long level;

    // The round that is being gathered or has been sent.
    private final List<Group> groups = new ArrayList<>();
    private boolean asked;
    private long askedMillis;

    // The answer that is being judged.
    private final Deque<Group> differing = new ArrayDeque<>();
    private final Map<Long, Theirs> theirs = new LinkedHashMap<>();
    private long reached;

    private static final class Group {
        final long from;
        long to;
        long sum;

        Group(long from) {
            this.from = from;
        }
    }

    /** The earliest that the deadlines of a learner's entry can be, by this member's clock. */
    private record Theirs(long deadline, long ttlDeadline) {}

    /** By how much the learner has to put them off, so that neither is early. */
    private record Delays(long millis, long ttlMillis) {}

    /** Compares the objects that {@code Replication.isIn} selects, about {@code stepBytes} of them in a step. */
    public OwnerComparison(ObjectStore objects, int partition, int fromBackups, int toBackups, int stepBytes) {
        super(objects, partition, stepBytes);
        this.fromBackups = fromBackups;
        this.toBackups = toBackups;
    }

    @Override
    Step next(ComparisonNote heard) {
        Step step = new Step(stepBytes);
        if (asked) {
            // If the answer is lost, the round is simply begun again.
            if (heard.hasMore()) {
                takeAnswer(heard);
            }
            groups.clear();
            asked = false;
        }
        if (!begun) {
            begin(step);
        } else if (!differing.isEmpty()) {
            judge(step);
        } else if (level < end()) {
            ask(step);
        }
        step.last = level == end();
        return step;
    }

    /** The state goes first and whole, since it can decide what a clear in the middle of the comparison spares. */
    private void begin(Step step) {
        salt = objects.nowMillis();
        ComparisonNote note = new ComparisonNote().add(ComparisonNote.OBJECTS).addWord(salt);
        for (StoredObject object : objects.all()) {
            if (object.replication(partition).isIn(fromBackups, toBackups)) {
                object.copyState(partition, step);
                if (object.keyspace().size(partition) > 0) {
                    listed.add(object);
                    note.addWord(nameDigest(object));
                }
            }
        }
        step.note = note.toBytes();
        begun = true;
    }

    private void ask(Step step) {
        if (groups.isEmpty()) {
            work = 0;
        }
        long place = groups.isEmpty() ? level : groups.get(groups.size() - 1).to;
        while (place < end() && work < stepBytes) {
            Group group = new Group(place);
            place = walk(place, end(), GROUP_ENTRIES, (object, entry, meta, at, digest) -> group.sum += digest);
            group.to = place;
            groups.add(group);
        }
        // A scan's cursors end in many zeros.
        int shift = Long.numberOfTrailingZeros(
                groups.stream().mapToLong(group -> group.to).reduce(level, (all, to) -> all | to));
        ComparisonNote note =
                new ComparisonNote().add(ComparisonNote.SUMS).add(shift).add(level);
        groups.forEach(group -> note.add((group.to - group.from) >>> shift).addWord(group.sum));
        step.note = note.toBytes();
        asked = true;
        askedMillis = objects.nowMillis();
    }

    private void takeAnswer(ComparisonNote answer) {
        reached = answer.next();
        for (long count = answer.next(); count > 0; count--) {
            Group group = groups.get((int) answer.next());
            group.to = Math.min(group.to, reached);
            differing.add(group);
        }
        // The learner read its clock after it was asked. It may have been about to tick.
        long earliestMillis = askedMillis - 1;
        theirs.clear();
        while (answer.hasMore()) {
            long digest = answer.nextWord();
            long deadline = deadlinesOf(digest) > 0 ? earliestMillis + answer.next() : 0;
            long ttlDeadline = deadlinesOf(digest) > 1 ? earliestMillis + answer.next() : 0;
            theirs.put(digest, new Theirs(deadline, ttlDeadline));
        }
        if (differing.isEmpty()) {
            level = reached;
        }
    }

    /**
     * The learner erases by key, which may have been written since it answered. So a verdict and the entries that follow
     * it are made in one hold of the lock, and one that the disk cuts short covers fewer places.
     */
    private void judge(Step step) {
        Map<Long, Delays> kept = new HashMap<>();
        Visitor keepOrSend = (object, entry, meta, at, digest) -> {
            Theirs same = theirs.get(digest);
            Delays delays = same == null ? null : delaysOf(same, meta);
            if (delays != null) {
                kept.put(digest, delays);
            } else {
                step.addEntry(object, entry, meta);
            }
        };
        long from = level;
        work = 0;
        try {
            while (!differing.isEmpty() && !hasWorkedEnough()) {
                Group group = differing.element();
                level = walk(Math.max(level, group.from), group.to, Integer.MAX_VALUE, keepOrSend);
                if (level == group.to) {
                    differing.remove();
                }
            }
        } catch (OnDisk onDisk) {
            if (level == from) {
                throw onDisk;
            }
        }
        if (differing.isEmpty()) {
            level = reached;
        }
        ComparisonNote note =
                new ComparisonNote().add(ComparisonNote.VERDICT).add(from).add(level);
        for (long digest : theirs.keySet()) {
            Delays delays = kept.get(digest);
            note.add(delays == null ? 0 : 1 + delays.millis);
            if (delays != null && deadlinesOf(digest) > 1) {
                note.add(1 + delays.ttlMillis);
            }
        }
        step.note = note.toBytes();
    }

    /** Returns null if the learner's entry would live too long. */
    private static @Nullable Delays delaysOf(Theirs same, EntryMeta meta) {
        long early = Lifetimes.deadlineForBackups(meta) - same.deadline;
        long ttlEarly = meta.ttlDeadline - same.ttlDeadline;
        boolean tooLate =
                -early > TOLERANCE_MILLIS + Lifetimes.stepMillis(meta.maxIdleMillis) || -ttlEarly > TOLERANCE_MILLIS;
        return tooLate ? null : new Delays(Math.max(0, early), Math.max(0, ttlEarly));
    }
}
