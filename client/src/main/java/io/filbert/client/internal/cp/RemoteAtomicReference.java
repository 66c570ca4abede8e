package io.filbert.client.internal.cp;

import io.filbert.client.cp.IAtomicReference;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.protocol.MessageType;
import org.jspecify.annotations.Nullable;

/** An {@link IAtomicReference}. */
final class RemoteAtomicReference<E> extends CpObject implements IAtomicReference<E> {

    RemoteAtomicReference(ObjectCalls calls, Group group) {
        super(calls, group);
    }

    @Override
    public @Nullable E get() {
        return calls.nextOrNull(invoker.call(read(MessageType.ATOMIC_REF_GET)));
    }

    @Override
    public void set(@Nullable E value) {
        invoker.call(toSet(value, false));
    }

    @Override
    public @Nullable E getAndSet(@Nullable E value) {
        return calls.nextOrNull(invoker.call(toSet(value, true)));
    }

    @Override
    public boolean compareAndSet(@Nullable E expected, @Nullable E value) {
        return calls.isTrue(with(with(call(MessageType.ATOMIC_REF_COMPARE_AND_SET, fixed -> {}), expected), value));
    }

    @Override
    public boolean contains(@Nullable E value) {
        return calls.isTrue(with(read(MessageType.ATOMIC_REF_CONTAINS), value));
    }

    private Call toSet(@Nullable E value, boolean returnsOld) {
        return with(call(MessageType.ATOMIC_REF_SET, fixed -> fixed.putBoolean(returnsOld)), value);
    }

    private Call with(Call call, @Nullable E value) {
        if (value != null) {
            return call.add(calls.value(value));
        }
        call.request.nullFrame();
        return call;
    }
}
