package io.filbert.server.structure.cp;

import io.filbert.catalog.CatalogEntry;
import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.event.Subjects;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.server.structure.shared.ItemKey;
import io.filbert.server.structure.shared.ItemNumbers;
import io.filbert.server.structure.shared.Mix;
import io.filbert.server.structure.shared.NumberedObject;
import io.filbert.server.structure.shared.Words;
import io.filbert.store.Shard;
import io.filbert.store.record.EntryMeta;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One CP group on this member: its sessions, and the {@link Receipts} of its locks and semaphores. Guarded by its
 * partition's lock.
 *
 * <p>A session is open while it has an entry. Locks and semaphores name their holders' sessions, and each call looks whether
 * those are open. So ending a session is one effect, however much it holds.
 *
 * <p>Heartbeats are not replicated. They are timed by a clock that runs only while this member serves the group, and a new
 * owner gives every session its whole time again. So an outage never ends one.
 *
 * <pre>
 * under the session's id: | the group's life |
 * </pre>
 */
final class Group extends NumberedObject {
    static final long SWEEP_MILLIS = 250;

    private static final int MAX_SESSIONS = 16_384;

    /** The most that one sweep ends, which bounds its time under the lock. */
    private static final int MAX_ENDED_AT_ONCE = 256;

    /** Ids are so far apart that each takes only one word among the object's numbers. */
    private static final long ID_MASK = -4096;

    final int partition;
    volatile BlockConfig block;

    private final Engine engine;
    private final Map<Long, Long> heardAtMillis = new HashMap<>();
    private long servedMillis;
    private long sweptAtMillis;

    Group(Engine engine, Identity identity, BlockSettings settings, Function<Shard, ItemKey> keys) {
        super(identity, settings, keys);
        this.engine = engine;
        partition = Subjects.homeOf(identity.name(), engine.store().partitionCount());
        block = settings.block();
    }

    long ttlMillis() {
        return TimeUnit.SECONDS.toMillis(block.get(GroupStructure.SESSION_TTL));
    }

    /** An id that no other cluster or life has given either, so that a client's old session never passes for a new one. */
    long newId(Request request) {
        long drawn = Mix.of(
                request.client,
                Mix.of(request.correlationId, life(), engine.objects().nowMillis()));
        return ((drawn >>> 2) | (1L << 61)) & ID_MASK;
    }

    Outcome open(long session, Words words) {
        if (heardAtMillis.size() >= MAX_SESSIONS) {
            throw new RequestException(
                    ErrorCode.OVERLOAD, "The " + objectName() + " can have at most " + MAX_SESSIONS + " sessions");
        }
        Outcome outcome = isOpen() ? words.write(this, session, life()) : Outcome.NOT_READY;
        if (outcome == Outcome.APPLIED) {
            heardAtMillis.put(session, servedMillis);
        }
        return outcome;
    }

    /** One that has come from a backup file is not: its client holds nothing here. */
    boolean isOpen(long session, Words words) {
        long[] entry = session > Receipts.LAST_BUCKET ? words.read(this, session) : null;
        return entry != null && entry[0] == life();
    }

    /** Throws unless the session is open. */
    void hear(long session, Words words) {
        if (!isOpen(session, words)) {
            throw new RequestException(
                    ErrorCode.SESSION_EXPIRED, "The session " + session + " of the " + objectName() + " has ended");
        }
        heardAtMillis.put(session, servedMillis);
    }

    Outcome close(long session, Words words) {
        Outcome outcome = session > Receipts.LAST_BUCKET ? words.remove(this, session) : Outcome.SKIPPED;
        if (outcome.isDone()) {
            heardAtMillis.remove(session);
        }
        return outcome;
    }

    /** Moves the clock on, and returns sessions whose time is up. */
    List<Long> sweep() {
        long nowMillis = engine.objects().nowMillis();
        servedMillis += Math.min(nowMillis - sweptAtMillis, 2 * SWEEP_MILLIS);
        sweptAtMillis = nowMillis;
        // A heartbeat counts as of the sweep before it.
        long dueMillis = servedMillis - ttlMillis() - 2 * SWEEP_MILLIS;
        List<Long> expired = new ArrayList<>();
        ItemNumbers all = numbers(partition);
        for (long session = all.after(Receipts.LAST_BUCKET);
                session != ItemNumbers.NONE && expired.size() < MAX_ENDED_AT_ONCE;
                session = all.after(session)) {
            if (heardAtMillis.computeIfAbsent(session, unheard -> servedMillis) < dueMillis) {
                expired.add(session);
            }
        }
        return expired;
    }

    void forgetHeartbeats() {
        heardAtMillis.clear();
    }

    /** As in {@link CpObject}. */
    @Override
    protected boolean acceptsMerged(EntryMeta merging, @Nullable EntryMeta existing, int sideSize) {
        return false;
    }

    @Override
    protected void dropState(int dropped) {
        if (dropped == partition) {
            forgetHeartbeats();
        }
    }

    private long life() {
        CatalogEntry entry = engine.catalog().find(objectName());
        return Mix.of(engine.standing().clusterId(), entry == null ? 0 : entry.id());
    }
}
