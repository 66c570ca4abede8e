package io.filbert.server.structure.map.store;

import static io.filbert.server.structure.map.MapServices.mapOf;
import static java.util.Objects.requireNonNull;

import io.filbert.failure.NoMemoryException;
import io.filbert.memory.HeapShare;
import io.filbert.object.Outcome;
import io.filbert.object.WaitQueue;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.engine.Blocking;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Request;
import io.filbert.server.usercode.BackingStore;
import io.filbert.server.usercode.BackingStore.Change;
import io.filbert.server.usercode.BackingStore.Row;
import io.filbert.store.disk.OnDisk;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The requests that wait for one map's database, on their partitions' owner. Every method is called under the partition's
 * lock.
 *
 * <p>Such a request hands a job to another thread and ends as {@link Outcome#BUSY}. It then waits on the member that its
 * client sent it to, and runs again from the start when the job is over. Its {@link Visit} has what the job has found.
 *
 * <p>A load holds nothing up. Whoever misses its key joins it, and a write voids it. A write-through holds its keys from before
 * its call until the map has the change, and other writes and misses take turns after it. Hits never wait.
 *
 * <p>A handler calls {@link #arrive} first and {@link #leave} last, and its operation waits by {@link #BLOCKING} or by the
 * map's claims.
 */
public final class Visits {

    static final long SWEEP_MILLIS = 1000;

    /** A visit whose request has been silent for so many sweeps is ended. */
    private static final int MAX_IDLE_SWEEPS = 3;

    private static final int MAX_LAPSED_SWEEPS = 120;

    /** What the visits of a map may hold on the Java heap. The one that crosses it is still admitted. */
    private static final long MAX_BYTES = HeapShare.of(16 << 20);

    private static final int VISIT_BYTES = 2048;
    private static final int KEY_BYTES = 256;
    private static final int MAX_KEYS_PER_LOAD = 1000;

    /** Beyond the bound, requests wait while the database has answered within this time, and are else refused. */
    private static final long ALIVE_MILLIS = 2000;

    /** For operations that wait for nothing but the database. */
    public static final Blocking BLOCKING = new Blocking() {
        @Override
        public boolean await(Request request, long patienceMillis, WaitQueue.Signal signal) {
            Backing backing = Backing.of(mapOf(request));
            return backing != null && backing.visits.await(request, signal);
        }

        @Override
        public void timedOut(MessageWriter out) {
            throw new IllegalStateException("The call has no time-out");
        }

        @Override
        public void failed(Request request) {
            Backing backing = Backing.of(mapOf(request));
            if (backing != null) {
                backing.visits.leave(request, Outcome.SKIPPED);
            }
        }

        @Override
        public boolean hasReachedDatabase(Request request) {
            Backing backing = Backing.of(mapOf(request));
            WriteThrough store = backing == null ? null : backing.visits.storeOf(request);
            return store != null && (store.ended ? store.unapplied().findAny().isPresent() : store.mayHaveCalled());
        }

        @Override
        public boolean usesDatabase(Request request) {
            return mapOf(request).backed != null;
        }
    };

    private final Backing backing;

    /** By partition; null where nothing waits. */
    private final @Nullable Room[] rooms;

    private final AtomicInteger roomCount = new AtomicInteger();
    private final AtomicLong bytes = new AtomicLong();

    private static final class Room {
        final Map<Visit.Ticket, Visit> visits = new LinkedHashMap<>();
        final Map<ByteBuffer, Slot> slots = new HashMap<>();
    }

    Visits(Backing backing) {
        this.backing = backing;
        rooms = new Room[backing.engine.store().partitionCount()];
    }

    /** Begins a try. Returns false if the request is still waiting. */
    public boolean arrive(Request request) {
        backing.use();
        Visit visit = find(request);
        if (request.hasMoved() && mayMeetOwnValue(request, visit)) {
            throw Failures.outcomeUnknown();
        }
        if (visit == null) {
            return true;
        }
        if (visit.lapsed) {
            throw Failures.outcomeUnknown();
        }
        visit.idleSweeps = 0;
        visit.pauses = false;
        visit.waits = !visit.isReady();
        return !visit.waits;
    }

    /** Whether no other request holds the key. If one does, this one is put in line. */
    public boolean mayEnter(Request request, Key key) {
        Slot slot = slotOf(request.partition, key);
        if (slot == null || slot.holder == null || slot.holder.ticket.equals(Visit.Ticket.of(request))) {
            return true;
        }
        Visit visit = admit(request);
        if (visit != null && visit.queuedAt == null) {
            visit.queuedAt = slot;
            slot.queue.add(visit);
        }
        return false;
    }

    /** Whether the request has been to the database with its change, so that no lock or claim may stop it now. */
    public boolean hasStored(Request request) {
        return storeOf(request) != null;
    }

    /** Whether that database is no longer the map's. */
    public boolean hasStoredElsewhere(Request request) {
        WriteThrough store = storeOf(request);
        return store != null && !backing.isFor(store.config);
    }

    /** What the key of such a request had before, or null. */
    public byte @Nullable [] valueBefore(Request request) {
        WriteThrough store = storeOf(request);
        return store == null || store.before == null || store.before.value().length == 0 ? null : store.before.value();
    }

    /** Ends a try, and returns its outcome. */
    public Outcome leave(Request request, Outcome outcome) {
        Visit visit = find(request);
        if (visit == null) {
            return outcome;
        }
        if (outcome.isDone() || outcome == Outcome.BLOCKED) {
            try {
                end(request.partition, visit);
            } catch (OnDisk | NoMemoryException leftToTheSweep) {
                visit.idleSweeps = MAX_IDLE_SWEEPS;
            }
        } else if (outcome == Outcome.BUSY && visit.store == null && (!visit.waits || visit.queuedAt != null)) {
            // Nobody keeps a turn while waiting for somebody else's.
            release(request.partition, visit);
        }
        return outcome;
    }

    /** Whether the request has been tried before, and had to wait. */
    public boolean knows(Request request) {
        return find(request) != null;
    }

    /** Whether a call that only has to let write-throughs finish, such as a lock, may go on. If not, it is busy. */
    public boolean letsPass(Request request) {
        boolean passes = isEmpty(request.partition) || (arrive(request) && mayEnter(request, request.key));
        leave(request, passes ? Outcome.APPLIED : Outcome.BUSY);
        return passes;
    }

    /** Whether a request that is busy waits here. */
    public boolean isWaiting(Request poll) {
        Visit visit = find(poll);
        if (visit != null) {
            visit.idleSweeps = 0;
        }
        return visit != null && visit.waits;
    }

    /** As {@link Blocking#await}. */
    public boolean await(Request poll, WaitQueue.Signal signal) {
        Visit visit = isWaiting(poll) ? find(poll) : null;
        if (visit == null || visit.pauses) {
            return false;
        }
        visit.answer(false);
        visit.signal = signal;
        visit.wakeIfReady();
        return true;
    }

    boolean isEmpty() {
        return roomCount.get() == 0;
    }

    boolean isEmpty(int partition) {
        return rooms[partition] == null;
    }

    boolean has(int partition, Visit visit) {
        Room room = rooms[partition];
        return room != null && visit.equals(room.visits.get(visit.ticket));
    }

    @Nullable
    Visit find(Request request) {
        Room room = rooms[request.partition];
        return room == null ? null : room.visits.get(Visit.Ticket.of(request));
    }

    @Nullable
    WriteThrough storeOf(Request request) {
        Visit visit = find(request);
        return visit == null ? null : visit.store;
    }

    /** The load of the key that the request has begun or joined. */
    Load.@Nullable Read readOf(Request request, Key key) {
        Visit visit = find(request);
        return visit == null ? null : visit.reads.get(slotOf(request.partition, key));
    }

    /** Says that a key has been written. */
    void voidReads(int partition, Key key) {
        Slot slot = slotOf(partition, key);
        if (slot != null) {
            slot.voidReads();
        }
    }

    /** Has the request try again in a moment. */
    Outcome pause(Request request) {
        Visit visit = visitOf(request.partition, Visit.Ticket.of(request));
        visit.waits = true;
        visit.pauses = true;
        return Outcome.BUSY;
    }

    /**
     * Loads keys that nobody holds, or joins the loads that are under way.
     *
     * @param anew whether a load that has begun already is too old
     */
    Outcome load(Request request, List<byte[]> keys, boolean inBatch, boolean anew) {
        boolean writesThrough = backing.config.writeDelaySeconds() == 0 && backing.takesWrites();
        Visit visit = admitUnless(writesThrough && backing.stores.handovers.holdsLoads(request.partition), request);
        if (visit == null) {
            return Outcome.BUSY;
        }
        List<Load.Read> begun = new ArrayList<>();
        for (byte[] key : keys) {
            Slot slot = slotFor(request.partition, key);
            Load.Read read = slot.read;
            if (anew || (read != null && read.isVoid())) {
                slot.voidReads();
            }
            if (read == null || read.finished) {
                read = new Load.Read(backing, slot);
                slot.read = read;
                begun.add(read);
            }
            slot.readers += visit.reads.put(slot, read) == null ? 1 : 0;
            read.waiters.add(visit);
            visit.unfinishedReads++;
            charge(visit, (long) KEY_BYTES + key.length);
        }
        for (int from = 0; from < begun.size(); from += MAX_KEYS_PER_LOAD) {
            List<Load.Read> part = begun.subList(from, Math.min(begun.size(), from + MAX_KEYS_PER_LOAD));
            backing.runForCaller(new Load(backing, request.partition, part, inBatch));
        }
        return Outcome.BUSY;
    }

    /** Holds keys that nobody else does, and gives their changes to the database. */
    Outcome store(Request request, List<Change> changes, @Nullable Row before, WriteThrough.Calls calls) {
        Visit visit = admitUnless(backing.stores.handovers.isAwaited(request.partition), request);
        if (visit != null) {
            WriteThrough store = new WriteThrough(backing, request.partition, visit, changes, before, calls);
            hold(request.partition, visit, store);
            backing.runForCaller(store);
        }
        return Outcome.BUSY;
    }

    void charge(Visit visit, long moreBytes) {
        visit.chargedBytes += moreBytes;
        bytes.addAndGet(moreBytes);
    }

    /** Keeps the keys of a former owner's store call for its request, unless they have been taken meanwhile. */
    void inherit(int partition, Visit.Ticket ticket, List<byte[]> keys, boolean wasAbsent, long runsUntilMillis) {
        Visit visit = visitOf(partition, ticket);
        WriteThrough store = visit.store;
        if (store == null && !visit.lapsed) {
            List<Change> changes = keys.stream()
                    .filter(key ->
                            slotFor(partition, key).holder == null || visit.held.contains(slotFor(partition, key)))
                    .map(key -> new Change(key, null, BackingStore.NEVER))
                    .toList();
            store = new WriteThrough(
                    backing, partition, visit, changes, wasAbsent ? Reads.ABSENT : null, WriteThrough.Calls.INHERITED);
            hold(partition, visit, store);
        }
        if (store != null && store.inherited) {
            store.inheritedUntilMillis = runsUntilMillis;
            store.ended = runsUntilMillis <= backing.nowMillis();
            visit.wakeIfReady();
        }
    }

    /** Sends all of a partition's requests to its new owner. Returns the visits that have been to the database. */
    List<Visit> dismiss(int partition) {
        Room room = rooms[partition];
        if (room == null) {
            return List.of();
        }
        rooms[partition] = null;
        roomCount.decrementAndGet();
        for (Visit visit : room.visits.values()) {
            charge(visit, -visit.chargedBytes);
            visit.reads.values().forEach(read -> read.waiters.clear());
            visit.answer(true);
        }
        return room.visits.values().stream()
                .filter(visit -> visit.store != null && visit.store.mayHaveCalled())
                .toList();
    }

    boolean isStoring(int partition) {
        Room room = rooms[partition];
        return room != null && room.visits.values().stream().anyMatch(Visit::isStoring);
    }

    /** Ends the visits that nobody comes for. Polls are made again, which one whose client is gone is not. */
    void sweep(int partition, boolean serves) {
        Room room = rooms[partition];
        for (Visit visit : room == null ? List.<Visit>of() : List.copyOf(room.visits.values())) {
            visit.answer(false);
            WriteThrough store = visit.store;
            if (store != null && store.inherited && store.inheritedUntilMillis <= backing.nowMillis()) {
                store.ended = true;
            }
            if (++visit.idleSweeps < (visit.lapsed ? MAX_LAPSED_SWEEPS : MAX_IDLE_SWEEPS)) {
                continue;
            }
            if (store == null || !store.mayHaveCalled()) {
                end(partition, visit);
            } else if (serves && store.ended) {
                end(partition, visit);
                visitOf(partition, visit.ticket).lapsed = true;
            }
        }
    }

    /** Whether a former owner may have stored the request's change, and this one has served the key without knowing. */
    private boolean mayMeetOwnValue(Request request, @Nullable Visit visit) {
        WriteThrough store = visit == null ? null : visit.store;
        return backing.config.writeDelaySeconds() == 0
                && backing.takesWrites()
                && backing.stores.handovers.hasMissedNote(request.partition)
                && (store == null || store.inherited);
    }

    /** An entry that the database has outdated is evicted. */
    private void end(int partition, Visit visit) {
        WriteThrough store = visit.store;
        if (store != null && store.ended) {
            store.unapplied().forEach(change -> backing.writes.evict(change.key));
        } else if (store != null && store.mayHaveCalled()) {
            // The sweep ends it once its call is over.
            return;
        }
        Room room = requireNonNull(rooms[partition]);
        if (visit.queuedAt != null) {
            visit.queuedAt.queue.remove(visit);
        }
        release(partition, visit);
        visit.reads.forEach((slot, read) -> {
            read.waiters.removeIf(visit::equals);
            slot.readers--;
            forgetIfUnused(room, slot);
        });
        visit.answer(true);
        charge(visit, -visit.chargedBytes);
        room.visits.remove(visit.ticket);
        if (room.visits.isEmpty()) {
            rooms[partition] = null;
            roomCount.decrementAndGet();
        }
    }

    /** Passes each of its keys to the first in line. */
    private void release(int partition, Visit visit) {
        for (Slot slot : visit.held) {
            Visit next = slot.queue.isEmpty() ? null : slot.queue.iterator().next();
            slot.holder = next;
            if (next == null) {
                forgetIfUnused(requireNonNull(rooms[partition]), slot);
            } else {
                slot.queue.remove(next);
                next.queuedAt = null;
                next.held.add(slot);
                next.wakeIfReady();
            }
        }
        visit.held.clear();
    }

    private void hold(int partition, Visit visit, WriteThrough store) {
        visit.store = store;
        for (Change change : store.changes) {
            Slot slot = slotFor(partition, change.key);
            if (slot.holder == null) {
                slot.holder = visit;
                visit.held.add(slot);
            }
            slot.voidReads();
            charge(visit, KEY_BYTES + change.bytes());
        }
        charge(visit, store.before == null ? 0 : store.before.value().length);
    }

    /** Like {@link #admit}. No call begins until the former owner has said which of its own are running. */
    private @Nullable Visit admitUnless(boolean awaitsHandover, Request request) {
        if (awaitsHandover) {
            pause(request);
            return null;
        }
        return admit(request);
    }

    /** Returns null if the request has been told to pause. */
    private @Nullable Visit admit(Request request) {
        Visit visit = find(request);
        if ((visit == null || visit.chargedBytes == 0) && bytes.get() >= MAX_BYTES) {
            if (backing.nowMillis() - backing.answeredMillis > ALIVE_MILLIS) {
                throw new RequestException(
                        ErrorCode.OVERLOAD,
                        "Too many calls wait for the store of " + backing.name
                                + ", which does not answer; this one was not executed");
            }
            pause(request);
            return null;
        }
        if (isEmpty()) {
            backing.answeredMillis = backing.nowMillis();
        }
        visit = visitOf(request.partition, Visit.Ticket.of(request));
        charge(visit, visit.chargedBytes == 0 ? VISIT_BYTES : 0);
        visit.waits = true;
        return visit;
    }

    private Visit visitOf(int partition, Visit.Ticket ticket) {
        Room room = rooms[partition];
        if (room == null) {
            room = new Room();
            rooms[partition] = room;
            roomCount.incrementAndGet();
        }
        return room.visits.computeIfAbsent(ticket, Visit::new);
    }

    private @Nullable Slot slotOf(int partition, Key key) {
        Room room = rooms[partition];
        return room == null || room.slots.isEmpty() ? null : room.slots.get(Slot.idOf(Entries.of(key)));
    }

    private Slot slotFor(int partition, byte[] key) {
        return requireNonNull(rooms[partition]).slots.computeIfAbsent(Slot.idOf(key), id -> new Slot(key));
    }

    private static void forgetIfUnused(Room room, Slot slot) {
        if (slot.isUnused()) {
            room.slots.remove(Slot.idOf(slot.key));
        }
    }
}
