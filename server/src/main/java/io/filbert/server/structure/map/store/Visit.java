package io.filbert.server.structure.map.store;

import io.filbert.object.WaitQueue;
import io.filbert.server.engine.Request;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What the owner remembers of one request that waits for a database, or for another request's key. Guarded by its lock. */
final class Visit {

    /** What a request and its polls have in common. The steps of one call differ in their keys. */
    record Ticket(@Nullable UUID client, long correlationId, long keyHash) {

        static Ticket of(Request request) {
            return new Ticket(request.client, request.correlationId, request.keyHash());
        }
    }

    final Ticket ticket;

    /** The loads that it has begun or joined. Each pins its slot. */
    final Map<Slot, Load.Read> reads = new LinkedHashMap<>(2);

    /** The keys of its store call, or the one whose turn it is. */
    final List<Slot> held = new ArrayList<>(1);

    @Nullable
    Slot queuedAt;

    @Nullable
    WriteThrough store;

    WaitQueue.@Nullable Signal signal;

    int unfinishedReads;

    /** Whether its last try has stopped here, and not at a lock or a processor. */
    boolean waits;

    /** Whether it waits for something that will not call it, and so has to ask again. */
    boolean pauses;

    /** Whether it may have changed the database, and has lost its keys since. */
    boolean lapsed;

    /** The sweeps since its request was last heard of. */
    int idleSweeps;

    long chargedBytes;

    Visit(Ticket ticket) {
        this.ticket = ticket;
    }

    boolean isStoring() {
        return store != null && !store.ended;
    }

    boolean isReady() {
        return queuedAt == null && unfinishedReads == 0 && !isStoring();
    }

    void answer(boolean tryNow) {
        if (signal != null) {
            signal.answer(tryNow);
            signal = null;
        }
    }

    void wakeIfReady() {
        if (isReady()) {
            answer(true);
        }
    }
}
