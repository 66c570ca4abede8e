package io.filbert.object;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;

import io.filbert.failure.JavaHeap;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The learner's side of a {@link ComparisonSide comparison}. It changes no entry itself, but returns the effects that do, so that they
 * are applied and logged like any others.
 */
public final class LearnerComparison extends ComparisonSide {
    private final Effect effect = new Effect();

    /** The entries in the groups that differ, which the next verdicts are about. */
    private final List<Held> held = new ArrayList<>();

    // How far the sums have been checked. It outlasts a read from the disk.
    private final List<Integer> differing = new ArrayList<>();
    private boolean checking;
    private long reached;
    private int groupStart;

    /** Has the value only if it has two deadlines, as the second can be moved only by storing the entry again. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Held(
            StoredObject object,
            long place,
            long digest,
            byte[] key,
            byte @Nullable [] value,
            long version,
            EntryMeta meta) {}

    public LearnerComparison(ObjectStore objects, int partition, int stepBytes) {
        super(objects, partition, stepBytes);
    }

    @Override
    Step next(ComparisonNote heard) {
        Step step = new Step(stepBytes);
        int kind = (int) heard.next();
        switch (kind) {
            case ComparisonNote.OBJECTS -> begin(heard, step);
            case ComparisonNote.SUMS -> check(heard, step);
            case ComparisonNote.VERDICT -> follow(heard, step);
            default -> throw new IllegalArgumentException("Unknown note " + kind);
        }
        return step;
    }

    /** Forgets all state, and empties the objects of which the owner has nothing for this member. */
    private void begin(ComparisonNote note, Step step) {
        salt = note.nextWord();
        Map<Long, StoredObject> own = new HashMap<>();
        for (StoredObject object : objects.all()) {
            object.undoState(partition, step);
            if (object.keyspace().size(partition) > 0) {
                own.put(nameDigest(object), object);
            }
        }
        while (note.hasMore()) {
            listed.add(own.remove(note.nextWord()));
        }
        effect.kind = Effect.Kind.CLEARED;
        own.values().forEach(object -> step.add(object, effect));
    }

    private void check(ComparisonNote sums, Step step) {
        int shift = (int) sums.next();
        long to = sums.next();
        if (!checking) {
            checking = true;
            held.clear();
            differing.clear();
            reached = to;
            groupStart = 0;
            work = 0;
        }
        for (int number = 0; sums.hasMore() && !hasWorkedEnough(); number++) {
            to += sums.next() << shift;
            long expected = sums.nextWord();
            if (reached < to) {
                checkGroup(number, to, expected);
            }
        }
        checking = false;
        step.note = answer();
    }

    private void checkGroup(int number, long to, long expected) {
        while (reached < to && !hasWorkedEnough()) {
            reached = walk(reached, to, Integer.MAX_VALUE, this::hold);
        }
        List<Held> group = held.subList(groupStart, held.size());
        long sum = 0;
        boolean hasDeadlines = false;
        for (Held entry : group) {
            sum += entry.digest;
            hasDeadlines |= deadlinesOf(entry.digest) > 0;
        }
        // Deadlines are never exactly equal, so no sum can stand for them.
        if (sum == expected && !hasDeadlines) {
            group.clear();
        } else {
            differing.add(number);
        }
        groupStart = held.size();
    }

    private void hold(StoredObject object, EntryRecord entry, EntryMeta meta, long place, long digest) {
        byte[] key = JavaHeap.allocate(entry.keyLength());
        entry.copyKey(littleEndian(key), 0);
        byte[] value = null;
        if (deadlinesOf(digest) > 1) {
            value = JavaHeap.allocate(entry.valueLength());
            entry.copyValue(littleEndian(value), 0);
        }
        EntryMeta own = deadlinesOf(digest) > 0 ? entry.readMeta(new EntryMeta()) : EntryMeta.NONE;
        held.add(new Held(object, place, digest, key, value, entry.version(), own));
    }

    private byte[] answer() {
        long nowMillis = objects.nowMillis();
        ComparisonNote answer = new ComparisonNote().add(reached).add(differing.size());
        differing.forEach(answer::add);
        for (Held entry : held) {
            answer.addWord(entry.digest);
            if (deadlinesOf(entry.digest) > 0) {
                answer.add(entry.meta.deadline - nowMillis);
            }
            if (deadlinesOf(entry.digest) > 1) {
                answer.add(entry.meta.ttlDeadline - nowMillis);
            }
        }
        return answer.toBytes();
    }

    private void follow(ComparisonNote verdict, Step step) {
        long from = verdict.next();
        long to = verdict.next();
        for (Held entry : held) {
            long delayMillis = verdict.next() - 1;
            long ttlDelayMillis = delayMillis >= 0 && deadlinesOf(entry.digest) > 1 ? verdict.next() - 1 : 0;
            if (delayMillis > 0 || ttlDelayMillis > 0) {
                putOff(entry, delayMillis, ttlDelayMillis, step);
            } else if (delayMillis < 0 && entry.place >= from && entry.place < to) {
                add(Effect.Kind.REMOVED, entry, step);
            }
        }
    }

    private void putOff(Held entry, long delayMillis, long ttlDelayMillis, Step step) {
        effect.meta = entry.meta;
        entry.meta.deadline += delayMillis;
        entry.meta.ttlDeadline += ttlDelayMillis;
        byte[] value = entry.value;
        if (value != null) {
            effect.value.wrap(littleEndian(value), 0, value.length);
            effect.version = entry.version;
            add(Effect.Kind.RETIMED, entry, step);
        } else {
            // The shortest max-idle marks the deadline as another member's without rounding it up a second time.
            entry.meta.maxIdleMillis = Math.min(entry.meta.maxIdleMillis, 1);
            add(Effect.Kind.TOUCHED, entry, step);
        }
    }

    private void add(Effect.Kind kind, Held entry, Step step) {
        effect.kind = kind;
        effect.key.wrap(objects.store(), littleEndian(entry.key), 0, entry.key.length);
        step.add(entry.object, effect);
    }
}
