package io.filbert.server.structure.map.processor;

import static io.filbert.server.structure.map.MapServices.mapOf;
import static java.util.Objects.requireNonNull;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.Sizes;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.usercode.Adapter.Lock;
import io.filbert.server.usercode.Callbacks.Hook;
import io.filbert.server.usercode.Processed;
import io.filbert.server.usercode.UserErrors;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Value;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One run of user code on a copy of one entry. Apart from {@link #run}, it is guarded by the partition's lock. */
final class ProcessorJob implements Claims.Job {
    /** Charged on top of its bytes, so that the bound on those also bounds the number of jobs. */
    private static final int OBJECT_COST_BYTES = 1024;

    private final MapServices services;
    private final byte @Nullable [] value;
    private final long otherBytes;
    private final Function<byte @Nullable [], Processed> work;

    /** Set by a processor's run on a map with interceptors: what they are told once its change is stored. */
    private @Nullable IntConsumer afterwards;

    private @Nullable Processed outcome;
    private @Nullable RequestException failure;

    /** What is done to an entry. */
    enum Kind {
        PROCESS,
        REPLACE,
        REMOVE,
        /** See {@link ComparingWrites}. The expected value stands in the place of the code. */
        COMPARE
    }

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Task(ProcessorStep step, String map, byte[] code, byte[] key, Lock lock) {}

    ProcessorJob(MapServices services, Request request, ProcessorStep step, @Nullable EntryRecord entry, Lock lock) {
        this.services = services;
        byte[] code = Entries.of(step.kind() == Kind.COMPARE ? request.expected : request.value);
        Task task = new Task(step, request.objectName(), code, Entries.of(request.key), lock);
        Interceptors.Chain chain =
                step.kind() == Kind.COMPARE ? null : services.interceptors().of(mapOf(request));
        value = entry == null ? null : Entries.valueOf(entry);
        otherBytes = (long) code.length + task.key.length + lengthOf(step.predicate());
        work = chain == null ? seen -> process(task, seen) : stored -> process(task, stored, chain);
    }

    /** {@code work} is given the entry's value, and holds so many bytes itself. */
    ProcessorJob(
            MapServices services,
            @Nullable EntryRecord entry,
            long otherBytes,
            Function<byte @Nullable [], Processed> work) {
        this.services = services;
        this.otherBytes = otherBytes;
        this.work = work;
        value = entry == null ? null : Entries.valueOf(entry);
    }

    @Override
    public Runnable run() {
        try {
            Processed made = work.apply(value);
            int maxBytes = services.budget().maxValueBytes();
            if (made.bytes() > maxBytes) {
                throw new RequestException(
                        ErrorCode.ILLEGAL_ARGUMENT,
                        "A processor's value and result can have at most " + Sizes.rounded(maxBytes));
            }
            return () -> outcome = made;
        } catch (Throwable thrown) {
            RequestException error = UserErrors.toError(thrown);
            return () -> failure = error;
        }
    }

    @Override
    public boolean isDone() {
        return outcome != null || failure != null;
    }

    /** Of a job that is done. Throws what its code has thrown. */
    Processed outcome() {
        if (failure != null) {
            throw failure;
        }
        return requireNonNull(outcome);
    }

    /** Says that the change which it has made is in the map. */
    void stored(int partition) {
        if (afterwards != null) {
            afterwards.accept(partition);
        }
    }

    /** Whether the key is still as the job has seen it. */
    boolean saw(@Nullable EntryRecord entry) {
        if (entry == null || value == null) {
            return entry == null && value == null;
        }
        return entry.hasValue(new Value().wrap(HeapMessageWriter.littleEndian(value), 0, value.length));
    }

    @Override
    public long copiedBytes() {
        return OBJECT_COST_BYTES + otherBytes + lengthOf(value);
    }

    @Override
    public long outcomeBytes() {
        return outcome == null ? 0 : outcome.bytes();
    }

    /** As in Hazelcast, a processor reads and writes through the interceptors. */
    private Processed process(Task task, byte @Nullable [] stored, Interceptors.Chain chain) {
        byte[] seen = chain.pass(Hook.GET, null, stored);
        Processed made = process(task, seen);
        if (made.value() != null) {
            byte[] kept = chain.pass(Hook.PUT, stored, made.value());
            afterwards = partition -> chain.after(partition, Hook.AFTER_PUT, kept);
            return new Processed(
                    stored == null ? Processed.Change.STORE : made.change(), kept, made.ttlMillis(), made.result());
        }
        if (made.change() == Processed.Change.REMOVE && stored != null) {
            chain.pass(Hook.REMOVE, null, stored);
            afterwards = partition -> chain.after(partition, Hook.AFTER_REMOVE, seen);
        }
        return made;
    }

    private Processed process(Task task, byte @Nullable [] seen) {
        Kind kind = task.step.kind();
        byte[] predicate = task.step.predicate();
        if (predicate != null
                && !services.queries().filter(task.map, predicate).matches(task.key, requireNonNull(value))) {
            return Processed.UNTOUCHED;
        }
        if (kind == Kind.COMPARE) {
            return new ObjectEquality(services, task.map, task.code).test(requireNonNull(seen))
                    ? Processed.EQUAL
                    : Processed.UNTOUCHED;
        }
        if (kind == Kind.PROCESS) {
            return services.userClasses()
                    .adapter()
                    .process(task.code, task.key, seen, task.lock, services.hasObjectFormat(task.map));
        }
        if (task.lock == Lock.OF_ANOTHER) {
            return Processed.NOT_RUN;
        }
        return kind == Kind.REMOVE
                ? Processed.REMOVED
                : services.userClasses().adapter().replace(task.code, task.key, requireNonNull(seen));
    }

    private static int lengthOf(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
