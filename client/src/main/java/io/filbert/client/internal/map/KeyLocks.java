package io.filbert.client.internal.map;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Invoker;
import io.filbert.protocol.MessageType;
import java.util.concurrent.ExecutionException;

/** The lock calls of one map. None leaves a lock behind that its thread does not know of, unless it says so. */
final class KeyLocks {
    static final long NO_LEASE = -1;

    private final MapCalls calls;
    private final Invoker invoker;

    KeyLocks(MapCalls calls) {
        this.calls = calls;
        invoker = calls.invoker;
    }

    void lock(byte[] key, long leaseMillis) {
        Call call = calls.onKey(MessageType.MAP_LOCK, key, MapCalls.thread(), leaseMillis, nextReference());
        Invoker.join(invoker.startAtOnce(call.mayWait(Call.FOR_EVER)));
    }

    boolean tryLock(byte[] key) {
        return Invoker.join(startTry(key, 0, NO_LEASE)).isTrue();
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    boolean tryLock(byte[] key, long waitMillis, long leaseMillis) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        Call call = startTry(key, Math.max(0, waitMillis), leaseMillis);
        try {
            return call.get().isTrue();
        } catch (ExecutionException e) {
            throw Invoker.inCaller(e);
        } catch (InterruptedException e) {
            // A member cannot be told to stop waiting, so a lock that is granted later is given back.
            long thread = MapCalls.thread();
            call.thenAccept(reply -> {
                if (reply.isTrue()) {
                    startUnlock(key, thread);
                }
            });
            throw e;
        }
    }

    void unlock(byte[] key) {
        Invoker.join(startUnlock(key, MapCalls.thread()));
    }

    void forceUnlock(byte[] key) {
        Invoker.join(invoker.startAtOnce(calls.onKey(MessageType.MAP_FORCE_UNLOCK, key, nextReference())));
    }

    private Call startTry(byte[] key, long waitMillis, long leaseMillis) {
        Call call =
                calls.onKey(MessageType.MAP_TRY_LOCK, key, MapCalls.thread(), leaseMillis, waitMillis, nextReference());
        return invoker.startAtOnce(call.mayWait(MILLISECONDS.toNanos(waitMillis)));
    }

    private Call startUnlock(byte[] key, long thread) {
        return invoker.startAtOnce(calls.onKey(MessageType.MAP_UNLOCK, key, thread, nextReference()));
    }

    private long nextReference() {
        return calls.maps.lockReferences.incrementAndGet();
    }
}
