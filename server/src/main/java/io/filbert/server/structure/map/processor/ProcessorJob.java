package io.filbert.server.structure.map.processor;

import static java.util.Objects.requireNonNull;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.Sizes;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.usercode.Adapter.Lock;
import io.filbert.server.usercode.Processed;
import io.filbert.server.usercode.UserErrors;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Value;
import org.jspecify.annotations.Nullable;

/** One run of user code on a copy of one entry. Apart from {@link #run}, it is guarded by the partition's lock. */
final class ProcessorJob implements Claims.Job {
    /** Charged on top of its bytes, so that the bound on those also bounds the number of jobs. */
    private static final int OBJECT_COST_BYTES = 1024;

    private final MapServices services;
    private final Kind kind;
    private final String map;
    private final byte[] code;
    private final byte[] key;
    private final byte @Nullable [] value;
    private final byte @Nullable [] predicate;
    private final Lock lock;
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

    ProcessorJob(MapServices services, Request request, ProcessorStep step, @Nullable EntryRecord entry, Lock lock) {
        this.services = services;
        this.lock = lock;
        kind = step.kind();
        predicate = step.predicate();
        map = request.objectName();
        code = Entries.of(kind == Kind.COMPARE ? request.expected : request.value);
        key = Entries.of(request.key);
        value = entry == null ? null : Entries.valueOf(entry);
    }

    @Override
    public Runnable run() {
        try {
            Processed made = process();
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

    /** Whether the key is still as the job has seen it. */
    boolean saw(@Nullable EntryRecord entry) {
        if (entry == null || value == null) {
            return entry == null && value == null;
        }
        return entry.hasValue(new Value().wrap(HeapMessageWriter.littleEndian(value), 0, value.length));
    }

    @Override
    public long copiedBytes() {
        return (long) OBJECT_COST_BYTES + code.length + key.length + lengthOf(value) + lengthOf(predicate);
    }

    @Override
    public long outcomeBytes() {
        return outcome == null ? 0 : outcome.bytes();
    }

    private Processed process() {
        if (predicate != null && !services.queries().filter(map, predicate).matches(key, requireNonNull(value))) {
            return Processed.UNTOUCHED;
        }
        if (kind == Kind.COMPARE) {
            return new ObjectEquality(services, map, code).test(requireNonNull(value))
                    ? Processed.EQUAL
                    : Processed.UNTOUCHED;
        }
        if (kind == Kind.PROCESS) {
            return services.userClasses().adapter().process(code, key, value, lock, services.hasObjectFormat(map));
        }
        if (lock == Lock.OF_ANOTHER) {
            return Processed.NOT_RUN;
        }
        return kind == Kind.REMOVE
                ? Processed.REMOVED
                : services.userClasses().adapter().replace(code, key, requireNonNull(value));
    }

    private static int lengthOf(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
