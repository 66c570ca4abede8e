package io.filbert.server.structure.map.store;

import io.filbert.catalog.CatalogEntry;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A map's initial load. The owner of one partition runs it, and leaves a mark there, which the other members ask for. If that
 * owner changes, the next begins again. Calls on single keys never wait for it, since they read through.
 *
 * <pre>
 * PARTITION_INITIAL_LOAD request:  | id of the map that has been loaded, or 0 to ask: 8 | map's name |
 *                        response: | id of the map if it has been loaded, else 0: 8 |
 * </pre>
 */
final class InitialLoad {

    /** How long a failure is the answer, before the next question starts another try. Longer than a poll's pause. */
    private static final long FAILURE_MILLIS = 1000;

    /** After a failure, the load is tried again this often even if nobody waits for it. */
    private static final long RETRY_MILLIS = 10_000;

    private final Backing backing;
    private final MapStores stores;

    /** As this member has last heard. */
    private volatile long loadedId;

    private volatile @Nullable RequestException heardFailure;
    private volatile long retryMillis;

    // Confined to the stores' worker.
    private final List<Consumer<@Nullable RequestException>> waiters = new ArrayList<>();

    // On the owner, under the lock of the mark's partition.
    private boolean running;
    private @Nullable RequestException failure;
    private long failedMillis;

    InitialLoad(Backing backing) {
        this.backing = backing;
        stores = backing.stores;
    }

    /** Callable from any thread, like the next two. */
    boolean isDone() {
        return loadedId != 0 && loadedId == openId();
    }

    /** Like {@link #isDone}, for a request that will ask again. Until the next try, it gets the failure of the last. */
    boolean isDoneOrThrow() {
        RequestException error = heardFailure;
        if (error != null && backing.nowMillis() < retryMillis) {
            throw error;
        }
        return isDone() || openId() == 0;
    }

    /** The map's id in the catalog; 0 if it is not there, or is being destroyed. */
    long openId() {
        CatalogEntry entry = backing.engine.catalog().find(backing.name);
        return entry == null || !entry.isOpen() ? 0 : entry.id();
    }

    /** Has the load run, unless it has. */
    void await(Consumer<@Nullable RequestException> then) {
        waiters.add(then);
        if (waiters.size() == 1) {
            ask(0);
        }
    }

    /** Begins it, once the map is used. */
    void tick() {
        if ((backing.used || backing.config.eager())
                && waiters.isEmpty()
                && backing.nowMillis() >= retryMillis
                && !isDone()
                && openId() != 0) {
            await(error -> {});
        }
    }

    /** On the owner, under the lock. */
    Outcome execute(Request request, Outbox out) {
        WriteQueue queue = backing.queue();
        long finishedId = request.message.fixedLong(0);
        if (finishedId != 0) {
            return finishedId == openId() ? queue.mark(finishedId) : Outcome.SKIPPED;
        }
        if (!queue.isOpen()) {
            return Outcome.NOT_READY;
        }
        long id = openId();
        if (failure != null && queue.loadedId != id && backing.nowMillis() - failedMillis < FAILURE_MILLIS) {
            throw failure;
        }
        if (queue.loadedId != id && !running && id != 0) {
            backing.use();
            running = true;
            stores.execute(() -> run(id));
        }
        out.putLong(queue.loadedId == id ? id : 0);
        return Outcome.APPLIED;
    }

    private void ask(long pauseMillis) {
        send(
                0,
                reply -> {
                    loadedId = reply.fixedLong(0);
                    if (loadedId != 0) {
                        tell(null);
                    } else {
                        stores.worker().after(Steps.nextPoll(pauseMillis), () -> askAgain(Steps.nextPoll(pauseMillis)));
                    }
                },
                this::tell);
    }

    /** A question would bring a map back that has been destroyed since. */
    private void askAgain(long pauseMillis) {
        if (openId() == 0) {
            tell(null);
        } else {
            ask(pauseMillis);
        }
    }

    private void tell(@Nullable RequestException error) {
        heardFailure = error;
        retryMillis = error == null ? 0 : backing.nowMillis() + RETRY_MILLIS;
        List<Consumer<@Nullable RequestException>> all = List.copyOf(waiters);
        waiters.clear();
        all.forEach(waiter -> waiter.accept(error));
    }

    private void run(long id) {
        BooleanSupplier isOwner = () -> backing.engine.objects().isOwned(WriteQueue.MARK_PARTITION);
        new Loading(backing, false, id).loadAll(isOwner, error -> {
            if (error == null) {
                send(id, reply -> end(null), this::end);
            } else {
                end(isOwner.getAsBoolean() && id == openId() ? error : null);
            }
        });
    }

    private void end(@Nullable RequestException error) {
        if (error != null) {
            stores.warn("The initial load of " + backing.name + " has failed, and will be tried again", error);
        }
        stores.shards.enter(WriteQueue.MARK_PARTITION, () -> {
            running = false;
            failure = error;
            failedMillis = backing.nowMillis();
        });
    }

    private void send(long id, Consumer<MessageReader> then, Consumer<RequestException> onError) {
        stores.steps.send(
                MessageType.PARTITION_INITIAL_LOAD,
                WriteQueue.MARK_PARTITION,
                out -> out.putLong(id).string(backing.name.name()),
                then,
                onError);
    }
}
