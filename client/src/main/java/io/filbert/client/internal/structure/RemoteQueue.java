package io.filbert.client.internal.structure;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.filbert.client.IQueue;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.protocol.MessageType;
import java.util.Collection;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An {@link IQueue}. */
public final class RemoteQueue<E> extends RemoteCollection<E> implements IQueue<E> {
    public static final String SERVICE = "hz:impl:queueService";

    public RemoteQueue(ObjectCalls calls) {
        super(calls, "QUEUE", MessageType.QUEUE_ITERATOR);
    }

    @Override
    public boolean add(E item) {
        if (!offer(item)) {
            throw new IllegalStateException("The queue " + calls.name + " is full");
        }
        return true;
    }

    @Override
    public boolean offer(E item) {
        return offerWithin(calls.value(item), 0);
    }

    @Override
    public boolean offer(E item, long timeout, TimeUnit unit) throws InterruptedException {
        byte[] data = calls.value(item);
        return ObjectCalls.untilTrue(unit.toNanos(timeout), millis -> offerWithin(data, millis));
    }

    @Override
    public void put(E item) throws InterruptedException {
        offer(item, Long.MAX_VALUE, NANOSECONDS);
    }

    @Override
    public @Nullable E poll() {
        return pollWithin(0);
    }

    @Override
    public @Nullable E poll(long timeout, TimeUnit unit) throws InterruptedException {
        return ObjectCalls.<E>interruptibly(unit.toNanos(timeout), this::pollWithin);
    }

    @Override
    public E take() throws InterruptedException {
        return requireNonNull(poll(Long.MAX_VALUE, NANOSECONDS));
    }

    @Override
    public E remove() {
        return present(poll());
    }

    @Override
    public @Nullable E peek() {
        return calls.nextOrNull(
                invoker.call(calls.atHome(MessageType.QUEUE_PEEK).reading()));
    }

    @Override
    public E element() {
        return present(peek());
    }

    @Override
    public int remainingCapacity() {
        return calls.intOf(calls.atHome(MessageType.QUEUE_REMAINING_CAPACITY).reading());
    }

    @Override
    public int drainTo(Collection<? super E> target) {
        return drainTo(target, Integer.MAX_VALUE);
    }

    @Override
    public int drainTo(Collection<? super E> target, int maxItems) {
        if (requireNonNull(target, "target") instanceof RemoteQueue<?> queue
                && queue.getName().equals(getName())) {
            throw new IllegalArgumentException("A queue cannot be drained to itself");
        }
        Call call = calls.atHome(MessageType.QUEUE_DRAIN_TO_MAX_SIZE, fixed -> fixed.putInt(Math.max(0, maxItems)));
        List<E> items = calls.waitOut(call, 0).nextList(calls::next);
        target.addAll(items);
        return items.size();
    }

    private boolean offerWithin(byte[] item, long millis) {
        return calls.waitOut(
                        calls.atHome(MessageType.QUEUE_OFFER, fixed -> fixed.putLong(millis))
                                .add(item),
                        millis)
                .isTrue();
    }

    private @Nullable E pollWithin(long millis) {
        return calls.nextOrNull(
                calls.waitOut(calls.atHome(MessageType.QUEUE_POLL, fixed -> fixed.putLong(millis)), millis));
    }

    private E present(@Nullable E item) {
        if (item == null) {
            throw new NoSuchElementException("The queue " + calls.name + " is empty");
        }
        return item;
    }
}
