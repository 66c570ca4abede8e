package io.filbert.server.structure.cp;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.CatalogRequest;
import io.filbert.object.Effect;
import io.filbert.object.Outcome;
import io.filbert.object.StoredObject;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.shared.Mix;
import io.filbert.server.structure.shared.Words;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Value;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One call's view of a CP object. It lasts for one hold of the partition's lock.
 *
 * <p>An object is <em>founded</em> before its first change: its first state is written and committed, and then the catalog
 * confirms it. So one that is confirmed and has no entry was lost, and one that is not confirmed is still in its first state.
 *
 * <p>The state of a lock, a semaphore or a latch begins with the receipt of its last change, so that the two are one
 * effect. The next change first moves that to the {@link Receipts}. A call that changes nothing goes there at once, so no
 * number of them can push out the receipt of a lock's holder.
 *
 * <pre>
 * under the number 0: | ticket | result | the structure's own words |
 * </pre>
 */
final class Visit {
    /** Where a structure's own words begin. */
    static final int OWN = 2;

    static final long STATE = 0;

    private static final int TICKET = 0;
    private static final int RESULT = 1;

    final Request request;
    final CpObject object;
    final Words words;
    final Waiters waiters;
    final long ticket;

    /** Null if the catalog lacks the object. */
    final @Nullable CatalogEntry entry;

    private final CpStructure structure;
    private final CpObjects objects;

    Visit(CpStructure structure, Request request) {
        this.structure = structure;
        this.request = request;
        objects = structure.objects;
        object = request.object(CpObject.class);
        words = new Words(objects.objects(), objects.keys, request.partition, request.client);
        waiters = objects.waitersOf(request.partition, object.name());
        ticket = ticketOf(request);
        entry = objects.engine.catalog().find(object.objectName());
    }

    /** What a request, its repetitions and its polls have in common. One with an invocation uid has it as its thread. */
    static long ticketOf(Request request) {
        return request.thread != 0 ? request.thread : Mix.of(request.client, request.correlationId);
    }

    boolean isFounded() {
        return entry != null && entry.declared();
    }

    boolean isBeingDestroyed() {
        return entry != null && !entry.isOpen();
    }

    /** Null unless the object is founded. Throws if it is lost. */
    @Nullable
    EntryRecord find() {
        return isFounded() ? orLost(words.find(object, STATE)) : null;
    }

    /** A copy of the state, for the call to change and save. Throws if the object is lost. */
    long[] state() {
        return isFounded() ? orLost(words.read(object, STATE)) : structure.firstState(object);
    }

    /** Has to precede a change, and answers {@code APPLIED} once that may be made. */
    Outcome found() {
        if (isFounded()) {
            return Outcome.APPLIED;
        }
        if (!object.isOpen() || entry == null) {
            return Outcome.NOT_READY;
        }
        CatalogRequest confirm = new CatalogRequest.Confirm(entry.name(), entry.id());
        Outcome written =
                objects.isAsking(confirm) ? Outcome.APPLIED : words.put(object, STATE, structure.firstValue(object));
        return written == Outcome.APPLIED ? objects.ask(request.partition, confirm) : written;
    }

    Outcome save(Value value) {
        Outcome founded = found();
        return founded == Outcome.APPLIED ? words.put(object, STATE, value) : founded;
    }

    /** The result that this call has had before, if it has. */
    OptionalLong receipt(long[] state) {
        return state[TICKET] == ticket ? OptionalLong.of(state[RESULT]) : Receipts.find(words, keeper(), ticket);
    }

    /**
     * Saves a state with this call's receipt.
     *
     * @param givesBack whether it only releases what was held. It then goes through even if memory is full, at the cost of
     *     the receipt before it
     */
    Outcome record(long[] state, long result, boolean givesBack) {
        Outcome outcome = found();
        if (outcome == Outcome.APPLIED && state[TICKET] != 0) {
            outcome = Receipts.add(words, keeper(), state[TICKET], state[RESULT]);
            outcome = givesBack && outcome != Outcome.NOT_READY ? Outcome.APPLIED : outcome;
        }
        if (outcome != Outcome.APPLIED) {
            return outcome;
        }
        state[TICKET] = ticket;
        state[RESULT] = result;
        return givesBack ? words.overwrite(object, STATE, state) : words.write(object, STATE, state);
    }

    /** Leaves the receipt of a call that has not changed the state. */
    Outcome note(long result) {
        return Receipts.add(words, keeper(), ticket, result);
    }

    /** Passes an outcome on. If the call is over, the others that wait hear what is available now. */
    Outcome served(Outcome outcome, long available) {
        if (outcome.isDone()) {
            waiters.served(ticket, available);
        }
        return outcome;
    }

    Group group() {
        return structure.groups().named(object.name().substring(object.name().indexOf('@') + 1));
    }

    /** Counts the call as a heartbeat. Throws unless the session is open. */
    void hearFrom(long session) {
        group().hear(session, words);
    }

    /**
     * Takes the next step in destroying the object. Whichever call finds it closed does this, so nothing depends on the member
     * that began it, and no late step can meet the next object of the name.
     */
    Outcome destroy() {
        CatalogEntry listed = requireNonNull(entry);
        if (listed.isOpen()) {
            return objects.ask(request.partition, new CatalogRequest.Close(listed.name()));
        }
        endWaiters();
        CatalogRequest remove = new CatalogRequest.Remove(listed.name(), listed.closeToken());
        Outcome cleared = objects.isAsking(remove)
                ? Outcome.APPLIED
                : objects.objects()
                        .shardOf(request.partition)
                        .clear(object, request.partition, Effect.Kind.DESTROYED, request.client);
        return cleared == Outcome.APPLIED ? objects.ask(request.partition, remove) : cleared;
    }

    void endWaiters() {
        waiters.release(
                place -> true,
                new RequestException(
                        ErrorCode.OBJECT_DESTROYED,
                        "The " + object.objectName() + " was destroyed while this call waited"));
    }

    private StoredObject keeper() {
        return structure.keepsOwnReceipts() ? object : group();
    }

    private <T> T orLost(@Nullable T state) {
        if (state == null) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_STATE,
                    "Every replica of the " + object.objectName()
                            + " was lost. Destroy it to start again from nothing");
        }
        return state;
    }
}
