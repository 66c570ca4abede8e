package io.filbert.server.structure.cp;

import static io.filbert.server.engine.Operation.Access.READ;

import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Sizes;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.ShardAccess;
import io.filbert.server.usercode.Adapter;
import io.filbert.server.usercode.UserClasses;
import io.filbert.server.usercode.UserErrors;
import io.filbert.store.record.EntryRecord;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets the calls on an atomic value take turns while a user's function works on it.
 *
 * <p>The function's call takes the first place among the {@link Waiters}, hands a {@link Job} to another thread, and waits like
 * any other. When the job is done, the call runs again and stores what it has made. Writes wait behind it, so they cannot
 * starve it. A place may be dropped at any time, and the function then runs again.
 */
final class AtomicTurns {
    /** Charged on top of a job's bytes, so that the bound on those also bounds their number. */
    private static final int JOB_COST_BYTES = 1024;

    private final CpStructure structure;
    private final UserClasses userClasses;
    private final ShardAccess shards;

    /** One run of a function. Guarded by the partition's lock. */
    static final class Job {
        /** That of the entry which the function was given. */
        private final long version;

        private boolean done;
        private byte @Nullable [] result;
        private @Nullable RequestException failure;

        private Job(long version) {
            this.version = version;
        }

        boolean isDone() {
            return done;
        }
    }

    /** Runs on a thread for user code, and returns serialized data or what stands for it. */
    interface Work {
        byte @Nullable [] run(Adapter adapter, byte[] function);
    }

    /** Ends a call with what its {@link Work} has returned. */
    interface Ending {
        Outcome take(byte @Nullable [] result);
    }

    AtomicTurns(CpStructure structure, UserClasses userClasses) {
        this.structure = structure;
        this.userClasses = userClasses;
        shards = new ShardAccess(structure.engine);
    }

    /** It waits only for the earlier calls of its own connection. */
    Operation read(MessageType type, Need need, CpStructure.Handler handler) {
        return structure.waiting(
                structure.call(type, READ, need, handler), CpStructure.NO_TIMEOUT, Operation.Order.FOLLOWS_BUSY);
    }

    Operation inTurn(MessageType type, Operation.Access access, Need need, CpStructure.Handler handler) {
        Operation operation = structure.call(type, access, need, (visit, out) -> {
            if (!visit.waiters.isLeftFor(visit.ticket, 1, 1)) {
                visit.waiters.join(new Waiters.Place(visit.ticket), 1);
                return Outcome.BUSY;
            }
            return visit.served(handler.run(visit, out), 1);
        });
        return structure.waiting(operation, CpStructure.NO_TIMEOUT, Operation.Order.FOLLOWS);
    }

    /**
     * Runs the function in the request's next frame, for a call whose turn it is.
     *
     * @param work made only if the function has yet to run, and so the place to copy the value
     */
    Outcome apply(Visit visit, boolean alters, Supplier<Work> work, Ending ending) {
        MessageReader in = visit.request.message;
        in.nextData();
        if (!userClasses.isPresent()) {
            throw userClasses.missing("The function", Entries.ofFrame(in));
        }
        Outcome founded = alters ? visit.found() : Outcome.APPLIED;
        if (founded != Outcome.APPLIED) {
            return founded;
        }
        EntryRecord entry = visit.find();
        long version = entry == null ? -1 : entry.version();
        long bytes = JOB_COST_BYTES + (entry == null ? 0L : entry.valueLength()) + in.frameLength();
        Waiters.Place first = visit.waiters.first();
        Job job = first == null ? null : first.job;
        if (job != null && job.failure != null) {
            throw job.failure;
        }
        if (job != null && (!job.done || job.version == version)) {
            return job.done ? ending.take(job.result) : Outcome.BUSY;
        }
        if (!userClasses.hasRoomForCopies()) {
            return Outcome.NEEDS_BUFFER;
        }
        byte[] function = Entries.ofFrame(in);
        Work copied = work.get();
        Waiters.Place place = first != null ? first : new Waiters.Place(visit.ticket);
        Job started = new Job(version);
        place.job = started;
        if (visit.waiters.join(place, 1)) {
            start(started, copied, function, bytes, visit.waiters, visit.request.partition);
        }
        return Outcome.BUSY;
    }

    private void start(Job job, Work work, byte[] function, long bytes, Waiters waiters, int partition) {
        userClasses.countCopies(bytes);
        userClasses.threads(false).execute(() -> {
            Runnable publish = run(job, work, function);
            userClasses.countCopies(-bytes);
            shards.enter(partition, () -> {
                publish.run();
                job.done = true;
                waiters.call();
            });
        });
    }

    private Runnable run(Job job, Work work, byte[] function) {
        try {
            byte[] result = work.run(userClasses.adapter(), function);
            int maxBytes = structure.engine.budget().maxValueBytes();
            if (result != null && result.length > maxBytes) {
                throw new RequestException(
                        ErrorCode.ILLEGAL_ARGUMENT, "A function's result can have at most " + Sizes.rounded(maxBytes));
            }
            return () -> job.result = result;
        } catch (Throwable thrown) {
            RequestException error = UserErrors.toError(thrown);
            return () -> job.failure = error;
        }
    }

    /** Adds a frame of data that may be null. Returns false if there is no buffer for it now. */
    static boolean write(byte @Nullable [] data, Outbox out) {
        if (data == null) {
            out.nullFrame();
        } else if (out.reserve(data.length)) {
            out.bytes(data);
        } else {
            return false;
        }
        return true;
    }
}
