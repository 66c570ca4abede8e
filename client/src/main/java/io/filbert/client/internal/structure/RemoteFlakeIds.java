package io.filbert.client.internal.structure;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.filbert.client.FlakeIdGenerator;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.client.internal.object.RemoteObject;
import io.filbert.protocol.MessageType;

/** A {@link FlakeIdGenerator}, which hands out one batch of ids at a time. */
public final class RemoteFlakeIds extends RemoteObject implements FlakeIdGenerator {
    public static final String SERVICE = "hz:impl:flakeIdGeneratorService";

    private static final int BATCH_SIZE = 100;

    /** Older ids would be far out of the order of time. */
    private static final long BATCH_LIFE_NANOS = MINUTES.toNanos(10);

    // Guarded by this.
    private long next;
    private long step;
    private int left;
    private long fetchedNanos;

    public RemoteFlakeIds(ObjectCalls calls) {
        super(calls);
    }

    @Override
    public synchronized long newId() {
        if (left == 0 || System.nanoTime() - fetchedNanos > BATCH_LIFE_NANOS) {
            Call call = new Call(MessageType.FLAKE_ID_GENERATOR_NEW_ID_BATCH);
            call.request.putInt(BATCH_SIZE);
            // A batch whose answer is lost is only unused.
            Message batch = invoker.call(calls.named(call).reading());
            next = batch.reader.fixedLong(0);
            step = batch.reader.fixedLong(Long.BYTES);
            left = batch.reader.fixedInt(2 * Long.BYTES);
            fetchedNanos = System.nanoTime();
        }
        long id = next;
        next += step;
        left--;
        return id;
    }
}
