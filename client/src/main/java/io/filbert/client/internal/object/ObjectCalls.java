package io.filbert.client.internal.object;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.net.Message;
import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Begins the requests of one object, and reads the values in their replies. */
public final class ObjectCalls {
    /** A member cannot be told to stop waiting, so a wait that may be interrupted is made of such short ones. */
    private static final long LONGEST_WAIT_MILLIS = 1000;

    public final RemoteObjects objects;
    public final Invoker invoker;
    public final String name;
    public final String service;
    private final byte[] nameBytes;

    /** Of an object that lies in one partition. As in Hazelcast, what follows an {@code @} chooses it. */
    private final int home;

    public ObjectCalls(RemoteObjects objects, String service, String name) {
        this.objects = objects;
        this.service = service;
        this.name = name;
        invoker = objects.invoker;
        nameBytes = name.getBytes(UTF_8);
        home = partitionOf(key(name.substring(name.indexOf('@') + 1)));
    }

    /** Rounds away from 0, which has a meaning of its own. */
    public static long millis(long time, TimeUnit unit) {
        long millis = unit.toMillis(time);
        return millis == 0 ? Long.signum(time) : millis;
    }

    public static long thread() {
        return Thread.currentThread().getId();
    }

    /**
     * Makes attempts, each of which is given the milliseconds that it may wait, until one has a result or the time is up.
     * An attempt waits through interrupts, so that its result is never lost.
     */
    public static <T> @Nullable T interruptibly(long timeoutNanos, LongFunction<@Nullable T> attempt)
            throws InterruptedException {
        long startNanos = System.nanoTime();
        for (long leftNanos = Math.max(0, timeoutNanos); ; ) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            T result = attempt.apply(Math.min(millis(leftNanos, NANOSECONDS), LONGEST_WAIT_MILLIS));
            leftNanos = Math.max(0, timeoutNanos) - (System.nanoTime() - startNanos);
            if (result != null || leftNanos <= 0) {
                return result;
            }
        }
    }

    /** Like {@link #interruptibly}, for attempts that only say whether they have succeeded. */
    public static boolean untilTrue(long timeoutNanos, LongPredicate attempt) throws InterruptedException {
        return ObjectCalls.<Boolean>interruptibly(timeoutNanos, millis -> attempt.test(millis) ? Boolean.TRUE : null)
                != null;
    }

    public byte[] key(Object key) {
        return objects.serialization.toData(requireNonNull(key, "a key must not be null"));
    }

    public byte[] value(Object value) {
        return objects.serialization.toData(requireNonNull(value, "a value must not be null"));
    }

    public int partitionOf(byte[] key) {
        return Data.partition(HeapMessageWriter.littleEndian(key), 0, key.length, invoker.partitionCount());
    }

    public Call onKey(MessageType type, byte[] key, long... fixed) {
        return onKey(type, key, 0, fixed);
    }

    public Call onEntry(MessageType type, byte[] key, byte[] value, long... fixed) {
        return onKey(type, key, value.length, fixed).add(value);
    }

    /** A call that any member can take. */
    public Call onWhole(MessageType type) {
        return named(new Call(type));
    }

    /** A call for the partition of the object's name. */
    public Call atHome(MessageType type) {
        return atHome(type, fixed -> {});
    }

    public Call atHome(MessageType type, Consumer<MessageWriter> fixed) {
        Call call = new Call(type, home, nameBytes.length);
        fixed.accept(call.request);
        return named(call);
    }

    public Call onProxy(MessageType type) {
        return onWhole(type).add(service.getBytes(UTF_8));
    }

    /** The object's next handle creates it anew. */
    public Call toDestroy() {
        objects.forget(service, name);
        return onProxy(MessageType.CLIENT_DESTROY_PROXY);
    }

    public Call toRemove(MessageType type, UUID registration) {
        Call call = new Call(type);
        call.request.putUuid(registration);
        return named(call);
    }

    /** Adds the object's name, which follows the fixed-size parameters. */
    public Call named(Call call) {
        return call.add(nameBytes);
    }

    public Call withValues(Call call, Collection<?> values) {
        call.request.begin();
        values.forEach(value -> call.request.bytes(value(value)));
        call.request.end();
        return call;
    }

    public boolean isTrue(Call call) {
        return invoker.call(call).isTrue();
    }

    public int intOf(Call call) {
        return invoker.call(call).reader.fixedInt(0);
    }

    /** Returns a read-only list. */
    public <T> List<T> listOf(Call call) {
        return Collections.unmodifiableList(invoker.call(call).<T>nextList(this::next));
    }

    /** Sends a call that the member may hold back for so long, and waits for it through interrupts. */
    public Message waitOut(Call call, long millis) {
        return Invoker.join(invoker.start(call.mayWait(MILLISECONDS.toNanos(millis))));
    }

    /** Reads the next frame as an object, unless it is null. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public <T> @Nullable T nextOrNull(Message reply) {
        if (reply.reader.skipNull()) {
            return null;
        }
        reply.reader.nextData();
        return toObject(reply.bytes, reply.reader.frameOffset(), reply.reader.frameLength());
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    public <T> T next(Message reply) {
        return requireNonNull(nextOrNull(reply), "the cluster holds a null");
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    public <T> @Nullable T toObject(byte[] bytes, int offset, int length) {
        return (T) objects.serialization.toObject(bytes, offset, length);
    }

    /** Reads a list of keys and values. */
    public <K, V> void readEntries(Message reply, BiConsumer<K, V> target) {
        for (reply.reader.begin(); !reply.reader.skipEnd(); ) {
            target.accept(next(reply), next(reply));
        }
    }

    private Call onKey(MessageType type, byte[] key, int moreBytes, long[] fixed) {
        Call call = new Call(type, partitionOf(key), nameBytes.length + key.length + moreBytes);
        for (long parameter : fixed) {
            call.request.putLong(parameter);
        }
        return named(call).add(key).onKey();
    }
}
