package io.filbert.server.structure.map.query;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageWriter;
import io.filbert.query.Probe;
import io.filbert.query.result.Accumulator;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Worker;
import io.filbert.server.usercode.UserClasses;
import io.filbert.store.record.EntryRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes a query's steps, one after another, and does with each match what the query is for: writes its row, or adds it to
 * an accumulator. An entry that needs user code is copied for {@link #decide}. One thread at a time uses it.
 */
final class QueryStep {
    private static final int MAX_BYTES = 128 << 10;
    private static final int MAX_UNDECIDED = 512;

    private final QueryPlan plan;
    private final UserClasses userClasses;
    private final @Nullable Accumulator accumulator;
    private final Predicate<EntryRecord> onMatch = this::onMatch;
    private final Predicate<EntryRecord> onUndecided = this::onUndecided;

    /** Keys and values in turn. */
    private final List<byte[]> undecided = new ArrayList<>(0);

    // Of the last step.
    private Outbox out;
    private int rows;
    private long bytes;
    private boolean outOfBuffer;

    QueryStep(Worker worker, QueryPlan plan, @Nullable Accumulator accumulator) {
        this.plan = plan;
        this.accumulator = accumulator;
        userClasses = plan.services.userClasses();
        out = worker.outbox;
    }

    /** Takes a step under the shard's lock, and returns the next cursor. */
    long take(MapShard shard, GridMap map, int partition, long cursor, Outbox outbox) {
        begin(outbox);
        return plan.query.step(shard, map, partition, cursor, onMatch, onUndecided);
    }

    /** Likewise, for the first step in a partition that has just been probed. */
    long take(Probe probe, int partition, Outbox outbox) {
        begin(outbox);
        return probe.step(partition, onMatch, onUndecided);
    }

    /** If so, the last step's rows are incomplete, and it has to be taken again. */
    boolean wasOutOfBuffer() {
        return outOfBuffer;
    }

    /** Whether the last step has written or copied anything. */
    boolean hasProduced() {
        return bytes > 0;
    }

    boolean hasUndecided() {
        return !undecided.isEmpty();
    }

    void dropUndecided() {
        undecided.forEach(copy -> userClasses.countCopies(-copy.length));
        undecided.clear();
    }

    /** Runs user code, and returns the rows of the entries that match. */
    HeapMessageWriter decide() {
        HeapMessageWriter found = new HeapMessageWriter();
        for (int i = 0; i < undecided.size(); i += 2) {
            byte[] key = undecided.get(i);
            byte[] value = undecided.get(i + 1);
            if (!plan.query.matches(key, value)) {
                continue;
            }
            if (accumulator != null) {
                accumulator.add(key, value);
            } else if (plan.projection != null) {
                writeProjected(found, plan.projection.apply(key, value));
            }
            if (plan.returnsKeys()) {
                found.bytes(key);
            }
            if (plan.returnsValues()) {
                found.bytes(value);
            }
        }
        dropUndecided();
        return found;
    }

    private void begin(Outbox outbox) {
        out = outbox;
        rows = 0;
        bytes = 0;
        outOfBuffer = false;
    }

    private boolean onMatch(EntryRecord entry) {
        if (accumulator != null) {
            return accumulator.add(entry) || onUndecided(entry);
        }
        int before = out.position();
        if (plan.projection != null) {
            byte[] projected = plan.projection.apply(entry);
            if (projected == null) {
                return onUndecided(entry);
            }
            outOfBuffer |= !out.reserve(projected.length);
            if (!outOfBuffer) {
                writeProjected(out, projected);
            }
        } else {
            outOfBuffer = outOfBuffer
                    || (plan.returnsKeys() && !Entries.writeKey(entry, out))
                    || (plan.returnsValues() && !Entries.writeValue(entry, out));
        }
        return spend(out.position() - before) && !outOfBuffer;
    }

    private boolean onUndecided(EntryRecord entry) {
        long copied = (long) entry.keyLength() + entry.valueLength();
        undecided.add(Entries.keyOf(entry));
        undecided.add(Entries.valueOf(entry));
        userClasses.countCopies(copied);
        return spend(copied) && undecided.size() < 2 * MAX_UNDECIDED;
    }

    private boolean spend(long rowBytes) {
        bytes += rowBytes;
        return ++rows < plan.rowsPerStep && bytes < MAX_BYTES;
    }

    private static void writeProjected(MessageWriter rows, byte[] projected) {
        if (Data.type(HeapMessageWriter.littleEndian(projected), 0) == 0) {
            rows.nullFrame();
        } else {
            rows.bytes(projected);
        }
    }
}
