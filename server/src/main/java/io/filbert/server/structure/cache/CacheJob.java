package io.filbert.server.structure.cache;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.Access.READ;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.CacheConfig.Source;
import io.filbert.server.config.Sizes;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.cache.CacheCall.Step;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.map.processor.Claims;
import io.filbert.server.structure.map.processor.ObjectEquality;
import io.filbert.server.usercode.CacheCode;
import io.filbert.server.usercode.CacheCode.Moment;
import io.filbert.server.usercode.UserClasses;
import io.filbert.server.usercode.UserErrors;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks user code what a call is to do with a copy of its entry: a processor, an object's {@code equals}, or an expiry policy.
 * It changes nothing. Apart from {@link #run}, it is guarded by the partition's lock.
 */
final class CacheJob implements Claims.Job {
    /** Charged on top of its bytes, so that the bound on those also bounds the number of jobs. */
    private static final int OBJECT_COST_BYTES = 1024;

    private static final int ARGUMENT_COST_BYTES = 32;

    /** {@code value} and {@code result} are a processor's. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Verdict(Step step, Expiry policy, byte @Nullable [] value, byte @Nullable [] result) {}

    private final MapServices services;
    private final Cache cache;
    private final CacheCall call;
    private final byte[] key;
    private final byte @Nullable [] value;

    /** The processor, or else the expected value if that decides the step. */
    private final byte @Nullable [] given;

    private final List<byte[]> arguments = new ArrayList<>();
    private final byte @Nullable [] givenPolicy;

    // Null where user code has to be asked.
    private final @Nullable Step knownStep;
    private final @Nullable Expiry knownPolicy;

    private @Nullable Verdict verdict;
    private @Nullable RequestException failure;

    /** The request has been read up to a processor's arguments. */
    CacheJob(
            MapServices services,
            Cache cache,
            CacheCall call,
            Request request,
            @Nullable EntryRecord entry,
            @Nullable Step knownStep,
            @Nullable Expiry knownPolicy,
            @Nullable ByteBuffer policy) {
        this.services = services;
        this.cache = cache;
        this.call = call;
        this.knownStep = knownStep;
        this.knownPolicy = knownPolicy;
        key = Entries.of(request.key);
        value = entry == null ? null : Entries.valueOf(entry);
        given = knownStep != null ? null : Entries.of(call == CacheCall.INVOKE ? request.value : request.expected);
        givenPolicy = policy == null ? null : new Source.Serialized(policy).bytes();
        if (call == CacheCall.INVOKE) {
            for (request.message.begin(); !request.message.skipEnd(); ) {
                arguments.add(Entries.nextData(request.message));
            }
        }
    }

    @Override
    public Runnable run() {
        try {
            Verdict made = decide();
            int maxBytes = services.budget().maxValueBytes();
            if (bytesOf(made) > maxBytes) {
                throw new RequestException(
                        ErrorCode.ILLEGAL_ARGUMENT,
                        "A processor's value and result can have at most " + Sizes.rounded(maxBytes));
            }
            return () -> verdict = made;
        } catch (Throwable thrown) {
            RequestException error = UserErrors.toError(thrown);
            return () -> failure = error;
        }
    }

    @Override
    public boolean isDone() {
        return verdict != null || failure != null;
    }

    @Override
    public long copiedBytes() {
        return OBJECT_COST_BYTES
                + lengthOf(key)
                + lengthOf(value)
                + lengthOf(given)
                + lengthOf(givenPolicy)
                + arguments.stream()
                        .mapToLong(argument -> ARGUMENT_COST_BYTES + lengthOf(argument))
                        .sum();
    }

    @Override
    public long outcomeBytes() {
        return verdict == null ? 0 : bytesOf(verdict);
    }

    /** Of a job that is done. Throws what its code has thrown. */
    Verdict verdict() {
        if (failure != null) {
            throw failure;
        }
        return requireNonNull(verdict);
    }

    /** Whether it has had this cache's loader and policy, and not those of a former one of the same name. */
    boolean isOf(Cache current) {
        return cache.parts().equals(current.parts());
    }

    /** Whether it has been asked what would be asked now. */
    boolean isAbout(@Nullable EntryRecord entry, @Nullable Step step) {
        if (entry == null || value == null) {
            return step == knownStep && entry == null && value == null;
        }
        return step == knownStep
                && entry.hasValue(new Value().wrap(HeapMessageWriter.littleEndian(value), 0, value.length));
    }

    private Verdict decide() {
        if (call != CacheCall.INVOKE) {
            Step step = knownStep != null
                    ? knownStep
                    : call.stepIf(new ObjectEquality(services, cache.name(), requireNonNull(given))
                            .test(requireNonNull(value)));
            return new Verdict(step, policyFor(step), null, null);
        }
        byte[] processor = requireNonNull(given);
        CacheCode.Invoked invoked =
                parts("The entry processor", processor).invoke(processor, arguments, key, value, cache.readsThrough());
        Step step = switch (invoked.change()) {
            case NONE -> Step.NONE;
            case READ -> Step.READ;
            case LOADED -> Step.FILL;
            case STORED -> Step.STORE;
            case REMOVED -> Step.REMOVE;
        };
        return new Verdict(step, policyFor(step), invoked.value(), invoked.result());
    }

    /** A policy is asked only what the step needs. An entry that goes while its update is written through stays gone. */
    private Expiry policyFor(Step step) {
        if (knownPolicy != null || !step.asksPolicy()) {
            return requireNonNullElse(knownPolicy, Expiry.NEVER);
        }
        if (value == null) {
            return new Expiry(ask(Moment.CREATION), Expiry.UNCHANGED, Expiry.UNCHANGED);
        }
        boolean reads = step == Step.READ;
        return new Expiry(
                0,
                reads || step == Step.GIVE_POLICY ? ask(Moment.ACCESS) : Expiry.UNCHANGED,
                reads ? Expiry.UNCHANGED : ask(Moment.UPDATE));
    }

    private long ask(Moment moment) {
        return parts("The expiry policy", givenPolicy).duration(givenPolicy, moment);
    }

    private CacheCode.Parts parts(String use, byte @Nullable [] serialized) {
        UserClasses classes = services.userClasses();
        if (!classes.isPresent()) {
            throw serialized == null ? UserErrors.missing(use + " of the cache") : classes.missing(use, serialized);
        }
        return cache.parts().get();
    }

    private static long bytesOf(Verdict made) {
        return lengthOf(made.value) + lengthOf(made.result);
    }

    private static long lengthOf(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
