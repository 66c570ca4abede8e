package io.filbert.client.internal.map;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.protocol.MessageType;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;

/** The lock calls of one map or multimap. None leaves a lock behind that its thread does not know of, unless it says so. */
final class KeyLocks {
    static final long NO_LEASE = -1;

    private final ObjectCalls calls;
    private final Invoker invoker;

    private final Types types;

    private record Types(MessageType lock, MessageType tryLock, MessageType unlock, MessageType forceUnlock) {}

    static KeyLocks ofMap(ObjectCalls calls) {
        return new KeyLocks(
                calls,
                new Types(
                        MessageType.MAP_LOCK,
                        MessageType.MAP_TRY_LOCK,
                        MessageType.MAP_UNLOCK,
                        MessageType.MAP_FORCE_UNLOCK));
    }

    static KeyLocks ofMultiMap(ObjectCalls calls) {
        return new KeyLocks(
                calls,
                new Types(
                        MessageType.MULTI_MAP_LOCK,
                        MessageType.MULTI_MAP_TRY_LOCK,
                        MessageType.MULTI_MAP_UNLOCK,
                        MessageType.MULTI_MAP_FORCE_UNLOCK));
    }

    static long lease(long time, TimeUnit unit) {
        if (time <= 0) {
            throw new IllegalArgumentException("leaseTime must be positive");
        }
        return ObjectCalls.millis(time, unit);
    }

    private KeyLocks(ObjectCalls calls, Types types) {
        this.types = types;
        this.calls = calls;
        invoker = calls.invoker;
    }

    void lock(byte[] key, long leaseMillis) {
        long thread = ObjectCalls.thread();
        Invoker.join(start(reference ->
                calls.onKey(types.lock, key, thread, leaseMillis, reference).mayWait(Call.FOR_EVER)));
        invoker.countHolds(1);
    }

    boolean tryLock(byte[] key) {
        return isGranted(Invoker.join(startTry(key, 0, NO_LEASE)));
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    boolean tryLock(byte[] key, long waitMillis, long leaseMillis) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        Call call = startTry(key, Math.max(0, waitMillis), leaseMillis);
        try {
            return isGranted(call.get());
        } catch (ExecutionException e) {
            throw Invoker.inCaller(e);
        } catch (InterruptedException e) {
            // A member cannot be told to stop waiting, so a lock that is granted later is given back.
            long thread = ObjectCalls.thread();
            call.thenAccept(reply -> {
                if (reply.isTrue()) {
                    startUnlock(key, thread);
                }
            });
            throw e;
        }
    }

    void unlock(byte[] key) {
        invoker.countHolds(-1);
        Invoker.join(startUnlock(key, ObjectCalls.thread()));
    }

    void forceUnlock(byte[] key) {
        Invoker.join(start(reference -> calls.onKey(types.forceUnlock, key, reference)));
    }

    private boolean isGranted(Message reply) {
        invoker.countHolds(reply.isTrue() ? 1 : 0);
        return reply.isTrue();
    }

    private Call startTry(byte[] key, long waitMillis, long leaseMillis) {
        return start(
                reference -> calls.onKey(types.tryLock, key, ObjectCalls.thread(), leaseMillis, waitMillis, reference)
                        .mayWait(MILLISECONDS.toNanos(waitMillis)));
    }

    private Call startUnlock(byte[] key, long thread) {
        return start(reference -> calls.onKey(types.unlock, key, thread, reference));
    }

    /** A member takes a call with an older reference id for a repeat, so calls have to leave in the order of their ids. */
    private Call start(LongFunction<Call> withReference) {
        synchronized (calls.objects.lockReferences) {
            return invoker.startAtOnce(withReference
                    .apply(calls.objects.lockReferences.incrementAndGet())
                    .identified());
        }
    }
}
