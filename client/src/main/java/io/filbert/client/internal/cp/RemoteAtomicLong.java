package io.filbert.client.internal.cp;

import io.filbert.client.cp.IAtomicLong;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.protocol.MessageType;

/** An {@link IAtomicLong}. */
final class RemoteAtomicLong extends CpObject implements IAtomicLong {

    RemoteAtomicLong(ObjectCalls calls, Group group) {
        super(calls, group);
    }

    @Override
    public long get() {
        return longOf(read(MessageType.ATOMIC_LONG_GET));
    }

    @Override
    public long getAndSet(long value) {
        return longOf(call(MessageType.ATOMIC_LONG_GET_AND_SET, fixed -> fixed.putLong(value)));
    }

    @Override
    public boolean compareAndSet(long expected, long value) {
        return calls.isTrue(call(
                MessageType.ATOMIC_LONG_COMPARE_AND_SET,
                fixed -> fixed.putLong(expected).putLong(value)));
    }

    @Override
    public long addAndGet(long delta) {
        return longOf(call(MessageType.ATOMIC_LONG_ADD_AND_GET, fixed -> fixed.putLong(delta)));
    }

    private long longOf(Call call) {
        return invoker.call(call).reader.fixedLong(0);
    }
}
