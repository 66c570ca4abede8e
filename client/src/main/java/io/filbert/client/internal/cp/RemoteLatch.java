package io.filbert.client.internal.cp;

import io.filbert.client.cp.ICountDownLatch;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.protocol.MessageType;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** An {@link ICountDownLatch}. */
final class RemoteLatch extends CpObject implements ICountDownLatch {

    RemoteLatch(ObjectCalls calls, Group group) {
        super(calls, group);
    }

    @Override
    public boolean trySetCount(int count) {
        if (count <= 0) {
            throw new IllegalArgumentException("count must be positive");
        }
        return calls.isTrue(call(MessageType.COUNT_DOWN_LATCH_TRY_SET_COUNT, fixed -> fixed.putInt(count)));
    }

    @Override
    public void countDown() {
        int round = round();
        calls.waitOut(
                call(
                                MessageType.COUNT_DOWN_LATCH_COUNT_DOWN,
                                fixed -> fixed.putUuid(UUID.randomUUID()).putInt(round))
                        .identified(),
                0);
    }

    @Override
    public int getCount() {
        return calls.intOf(read(MessageType.COUNT_DOWN_LATCH_GET_COUNT));
    }

    /** Between two waits the count may reach 0 and be set again, which begins a new round. */
    @Override
    public boolean await(long time, TimeUnit unit) throws InterruptedException {
        int round = round();
        return ObjectCalls.untilTrue(unit.toNanos(time), millis -> awaitWithin(millis) || round() != round);
    }

    private boolean awaitWithin(long millis) {
        Call call = call(
                MessageType.COUNT_DOWN_LATCH_AWAIT,
                fixed -> fixed.putUuid(UUID.randomUUID()).putLong(millis));
        return calls.waitOut(call.reading(), millis).isTrue();
    }

    private int round() {
        return calls.waitOut(read(MessageType.COUNT_DOWN_LATCH_GET_ROUND), 0)
                .reader
                .fixedInt(0);
    }
}
