package io.filbert.server.engine;

import io.filbert.cluster.port.CommitWait;
import io.filbert.cluster.port.Routing;
import io.filbert.memory.PageHeap;
import io.filbert.object.Ownership;
import io.filbert.object.StoredObject;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.engine.executor.Envelope;
import io.filbert.store.Shard;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The way into shards, and to their owners, for work that is no client's request: upkeep, queries and polls. A structure never takes a shard's lock or routes a message in any other way.
 */
public final class ShardAccess implements Ownership {
    /** A message for a partition's owner that changes nothing, passes the lanes by, and can be repeated freely. */
    public interface OwnerCall {
        /** This member is the owner. Like the others, it is called under the lock. */
        default void ownedHere() {}

        /** Writes the request, of about {@link #bytes}. */
        void write(MessageWriter out);

        default int bytes() {
            return 0;
        }

        default @Nullable UUID client() {
            return null;
        }

        /** The buffer is valid during the call only. */
        void answered(ByteBuffer response);

        /** It has not been answered, and is now worth another try. */
        void again();

        /** Members are missing, and calls do not wait for them any longer. */
        void refused(RequestException error);
    }

    private final Engine engine;
    private final Routing routing;
    private final LongSupplier nowNanos;
    private final IntSupplier node;

    /** For any thread that is no worker. */
    public ShardAccess(Engine engine) {
        this(engine, engine::nanoTime, () -> PageHeap.ANY_NODE);
    }

    ShardAccess(Engine engine, LongSupplier nowNanos, IntSupplier node) {
        this.engine = engine;
        this.nowNanos = nowNanos;
        this.node = node;
        routing = engine.routing();
    }

    /** Runs a step under a shard's lock, and returns its result. The caller holds no other. */
    public boolean enter(Shard shard, BooleanSupplier step) {
        synchronized (shard) {
            shard.enteredFrom(node.getAsInt());
            return step.getAsBoolean();
        }
    }

    public void enter(int partition, Runnable step) {
        enter(engine.store().shardOf(partition), () -> {
            step.run();
            return true;
        });
    }

    @Override
    public boolean serves(int partition) {
        return routing.route(partition, nowNanos.getAsLong()) == Routing.Route.SERVE;
    }

    @Override
    public boolean isCommitted(int partition) {
        return routing.isCommitted(partition);
    }

    @Override
    public long backupShortBytes(int partition, int totalBackups, int writeBytes) {
        return routing.backupShortBytes(partition, totalBackups, writeBytes);
    }

    /** Whether an object's split-brain protection lets it be read. */
    public boolean mayRead(StoredObject object) {
        return routing.meets(object.minimumMembers(false));
    }

    /** Waits, under the lock, for all that a partition has shown. {@code then} gets an error unless that stands. */
    public void awaitCommit(int partition, int minimumMembers, Consumer<@Nullable RequestException> then) {
        routing.awaitCommit(partition, new CommitWait(routing, minimumMembers) {
            @Override
            protected void ended(boolean stands) {
                then.accept(stands ? null : Failures.outcomeUnknown(routing));
            }
        });
    }

    /** Returns true if this member is the owner. Otherwise the call hears once how it has ended. */
    public boolean askOwner(int partition, OwnerCall call) {
        synchronized (engine.store().shardOf(partition)) {
            Routing.Route route = routing.route(partition, nowNanos.getAsLong());
            if (route == Routing.Route.SERVE) {
                call.ownedHere();
            } else if (route == Routing.Route.REFUSE) {
                call.refused(Failures.unreachable(routing));
            } else if (route == Routing.Route.WAIT
                    || !engine.budget().tryHeapCopy(call.bytes(), () -> forward(partition, call))) {
                routing.awaitChange(partition, call::again);
            }
            return route == Routing.Route.SERVE;
        }
    }

    private void forward(int partition, OwnerCall call) {
        HeapMessageWriter out = new HeapMessageWriter();
        call.write(out);
        out.endMessage();
        byte[] envelope =
                Envelope.wrap(new MessageReader().wrapRequest(out.buffer(), 0, out.position()), call.client());
        routing.forward(partition, envelope, new Routing.ForwardCallback() {
            @Override
            public void answered(ByteBuffer response) {
                call.answered(response);
            }

            @Override
            public void notExecuted() {
                routing.awaitChange(partition, call::again);
            }

            @Override
            public void unknown() {
                notExecuted();
            }
        });
    }
}
