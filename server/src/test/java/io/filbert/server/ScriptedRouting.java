package io.filbert.server;

import io.filbert.catalog.Replication;
import io.filbert.cluster.port.Routing;
import io.filbert.cluster.table.Outage;
import io.filbert.cluster.table.Standing;
import io.filbert.server.engine.executor.Envelope;
import io.filbert.store.tier.Admission;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** A cluster that does what a test says. Until told otherwise it serves, admits and commits everything at once. */
public final class ScriptedRouting implements Routing {
    public enum Kind {
        PUT,
        REMOVE,
        CLEAR,
        DESTROY
    }

    public record Effect(Kind kind, ByteBuffer key, ByteBuffer value, long version) {
        public static Effect put(byte[] key, byte[] value, long version) {
            return new Effect(Kind.PUT, ByteBuffer.wrap(key), ByteBuffer.wrap(value), version);
        }

        public static Effect without(Kind kind, byte[] key) {
            return new Effect(kind, ByteBuffer.wrap(key), ByteBuffer.allocate(0), 0);
        }

        static Effect decode(byte[] effect) {
            ByteBuffer bytes = ByteBuffer.wrap(effect).order(ByteOrder.LITTLE_ENDIAN);
            int keyBytes = bytes.getInt(4);
            int valueBytes = bytes.getInt(8);
            int value = effect.length - valueBytes;
            return new Effect(
                    List.of(Kind.values()).get(bytes.get(0) - 1),
                    bytes.slice(value - keyBytes, keyBytes),
                    bytes.slice(value, valueBytes),
                    bytes.getLong(12));
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Forward(byte[] request, ForwardCallback callback) {}

    /** Whether effects are wanted. */
    public volatile boolean hasBackups;

    private final TestMember member;
    private final Partition[] partitions = new Partition[TestMember.PARTITIONS];

    /** Guarded by the partition's lock. */
    private static final class Partition {
        final Queue<Admission> nextAdmissions = new ArrayDeque<>();
        final List<Effect> effects = new ArrayList<>();
        final List<CommitWaiter> held = new ArrayList<>();
        final List<Runnable> parked = new ArrayList<>();
        final Queue<Forward> forwards = new ArrayDeque<>();
        Route route = Route.SERVE;
        Admission admission = Admission.GO;
        boolean delaysCommits;
        boolean uncommitted;
        Thread enterer;
        int changesOfEnterer;
    }

    ScriptedRouting(TestMember member) {
        this.member = member;
        Arrays.setAll(partitions, p -> new Partition());
    }

    /** Also lets the parked requests try again. */
    public void setRoute(int partition, Route route) {
        change(partition, state -> {
            state.route = route;
            drain(state.parked).forEach(Runnable::run);
        });
    }

    /** Answers in this order, and then always with the last. Also lets the parked requests try again. */
    public void setAdmissions(int partition, Admission... admissions) {
        change(partition, state -> {
            state.nextAdmissions.addAll(List.of(admissions));
            drain(state.parked).forEach(Runnable::run);
        });
    }

    /** Lets the parked requests try again, as the cluster does with each tick. */
    public void tick(int partition) {
        setAdmissions(partition);
    }

    public void delayCommits(int partition) {
        hasBackups = true;
        change(partition, state -> state.delaysCommits = true);
    }

    /** Commits what has been applied so far. */
    public void commit(int partition) {
        endWait(partition, CommitWaiter::committed);
    }

    public void abandon(int partition) {
        endWait(partition, CommitWaiter::abandoned);
    }

    /** Returns the effects since the last call. */
    public List<Effect> takeEffects(int partition) {
        return read(partition, state -> drain(state.effects));
    }

    public void awaitHeld(int partition, int replies) {
        await(partition, replies + " replies are held", state -> state.held.size() == replies);
    }

    /** For a query, which waits once for each look at the partition. */
    public void awaitMoreHeldThan(int partition, int replies) {
        await(partition, "more than " + replies + " replies are held", state -> state.held.size() > replies);
    }

    public void awaitParked(int partition) {
        await(partition, "a request is parked", state -> !state.parked.isEmpty());
    }

    public void awaitForwarded(int partition) {
        await(partition, "one request is forwarded", state -> state.forwards.size() == 1);
    }

    /** Waits for a forwarded request, which must be the only one, ends its call and returns it. */
    public byte[] endForward(int partition, Consumer<ForwardCallback> ending) {
        awaitForwarded(partition);
        return read(partition, state -> {
            Forward forward = state.forwards.remove();
            ending.accept(forward.callback);
            return forward.request;
        });
    }

    /** The thread that has entered the partition, or null if there were none or several. */
    public Thread onlyEnterer(int partition) {
        return read(partition, state -> state.changesOfEnterer == 1 ? state.enterer : null);
    }

    @Override
    public Route route(int partition, long nowNanos) {
        Partition state = locked(partition);
        if (!Thread.currentThread().equals(state.enterer)) {
            state.enterer = Thread.currentThread();
            state.changesOfEnterer++;
        }
        return state.route;
    }

    @Override
    public Admission admit(int partition, int bytes, Replication replication) {
        Partition state = locked(partition);
        if (!state.nextAdmissions.isEmpty()) {
            state.admission = state.nextAdmissions.remove();
        }
        return bytes == 0 && state.admission == Admission.NO_ROOM ? Admission.GO : state.admission;
    }

    @Override
    public boolean hasReceivers(int partition, Replication replication) {
        return hasBackups;
    }

    @Override
    public void append(int partition, byte[] effect, Replication replication) {
        Partition state = locked(partition);
        state.effects.add(Effect.decode(effect));
        state.uncommitted = state.delaysCommits;
    }

    @Override
    public long backupShortBytes(int partition, int totalBackups, int writeBytes) {
        return 0;
    }

    @Override
    public boolean isCommitted(int partition) {
        return !locked(partition).uncommitted;
    }

    @Override
    public void awaitCommit(int partition, CommitWaiter waiter) {
        locked(partition).held.add(waiter);
    }

    @Override
    public void awaitChange(int partition, Runnable callback) {
        Partition state = locked(partition);
        if (state.route == Route.SERVE && state.admission == Admission.GO) {
            // The script holds nothing up, so this is the first write to a map, which waits for the real catalog.
            member.cluster.awaitChange(partition, callback);
        } else {
            state.parked.add(callback);
        }
    }

    @Override
    public void forward(int partition, byte[] request, ForwardCallback callback) {
        locked(partition)
                .forwards
                .add(new Forward(Arrays.copyOfRange(request, Envelope.HEADER_BYTES, request.length), callback));
    }

    /** With more, the member would keep room for backups and refuse a large write before it has begun. */
    @Override
    public Outage outage() {
        return null;
    }

    @Override
    public int memberCount() {
        return 1;
    }

    @Override
    public Standing standing() {
        return member.cluster.standing();
    }

    private void endWait(int partition, Consumer<CommitWaiter> ending) {
        change(partition, state -> {
            state.uncommitted = false;
            drain(state.held).forEach(ending);
        });
    }

    private Partition locked(int partition) {
        if (!Thread.holdsLock(lockOf(partition))) {
            throw new IllegalStateException("called without the partition's lock");
        }
        return partitions[partition];
    }

    private void await(int partition, String what, Predicate<Partition> condition) {
        TestMember.await(what, () -> read(partition, condition::test));
    }

    private void change(int partition, Consumer<Partition> change) {
        synchronized (lockOf(partition)) {
            change.accept(partitions[partition]);
        }
    }

    private <T> T read(int partition, Function<Partition, T> reader) {
        synchronized (lockOf(partition)) {
            return reader.apply(partitions[partition]);
        }
    }

    private Object lockOf(int partition) {
        return member.engine().store().shardOf(partition);
    }

    private static <T> List<T> drain(List<T> items) {
        List<T> copy = List.copyOf(items);
        items.clear();
        return copy;
    }
}
