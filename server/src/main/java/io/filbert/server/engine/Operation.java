package io.filbert.server.engine;

import io.filbert.object.NameKey;
import io.filbert.object.Outcome;
import io.filbert.object.StoredObjects;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.server.buffer.Outbox;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One row of the table of {@link Operations}: all that the member knows of a message type. It decides where the request
 * runs, which permission it needs, how it is counted, and whether it may be repeated. A structure describes it before the
 * member starts, and it does not change afterwards.
 */
public final class Operation {
    /** What it does to an object's contents. That selects the split-brain rule, and the total in the status. */
    public enum Access {
        NONE,
        READ,
        /** Only this is never sent twice. If its answer is lost, the client is told that the outcome is unknown. */
        WRITE
    }

    /** Whether it waits behind a blocked call of the same thread to the same key. */
    public enum Order {
        PASSES,
        /** Only while the key is {@link Outcome#BUSY}, so that a thread reads what it has written. */
        FOLLOWS_BUSY,
        FOLLOWS
    }

    /** Runs on the partition's owner, under its shard's lock. */
    public interface InPartition {
        /**
         * Adds to the response that has been begun, and never waits. Unless the outcome {@link Outcome#isDone}, that
         * response is discarded, and the request runs again from the start when what it needs has come.
         */
        Outcome run(Request request, Outbox out);
    }

    /** Runs on the worker of the client's connection, without a lock. It reads all its parameters before it answers. */
    public interface OnConnection {
        void run(Session session, Request request);
    }

    /** Runs on the member that {@link ShardAccess#askOwner} has reached. The request's bytes last only for the call. */
    public interface ForMember {
        void run(Worker worker, Request request, Consumer<byte[]> answer);
    }

    public final MessageType type;
    final Access access;
    final Need need;

    // Exactly one of these three is set.
    public @Nullable InPartition inPartition;

    @Nullable
    OnConnection onConnection;

    public @Nullable ForMember forMember;

    public @Nullable StoredObjects<?, ?> objects;

    /** The same, if its first frame names one of them. */
    @Nullable
    StoredObjects<?, ?> namedFirst;

    @Nullable
    Function<MessageReader, String> router;

    @Nullable
    Consumer<Request> decoder;

    public @Nullable Blocking blocking;

    public Order order = Order.PASSES;
    public boolean needsClient;
    public boolean takesSteps;

    private Operation(MessageType type, Access access, Need need) {
        this.type = type;
        this.access = access;
        this.need = need;
    }

    public static Operation inPartition(MessageType type, Access access, Need need, InPartition handler) {
        Operation operation = new Operation(type, access, need);
        operation.inPartition = handler;
        return operation;
    }

    public static Operation onConnection(MessageType type, Access access, Need need, OnConnection handler) {
        Operation operation = new Operation(type, access, need);
        operation.onConnection = handler;
        return operation;
    }

    public static Operation forMember(MessageType type, ForMember handler) {
        Operation operation = new Operation(type, Access.NONE, Need.NOTHING);
        operation.forMember = handler;
        return operation;
    }

    /** A call that gets an empty response and does nothing. */
    public static Operation acknowledged(MessageType type, Need need) {
        return onConnection(
                type,
                Access.NONE,
                need,
                (session, request) -> session.respond(request).endMessage());
    }

    /** Says that its first frame names one of these, which becomes {@link Request#object}. */
    public Operation on(StoredObjects<?, ?> named) {
        namedFirst = named;
        return among(named);
    }

    /** Likewise if its decoder has to {@linkplain Request#select select} the object. */
    public Operation among(StoredObjects<?, ?> selected) {
        objects = selected;
        return this;
    }

    /** Has it run where the object of its first frame lies, since clients send it to any member and name no partition. */
    public Operation routedByName() {
        return routedBy(message -> message.nextString(NameKey.MAX_BYTES));
    }

    /** Likewise by a name that is read from its frames in another way. */
    public Operation routedBy(Function<MessageReader, String> name) {
        router = name;
        return this;
    }

    /** Has its parameters read before the lock is taken. The entry of a {@link Request#onlyKey} is then prefetched. */
    public Operation decodedBy(Consumer<Request> parameters) {
        decoder = parameters;
        return this;
    }

    /** Lets it end as {@link Outcome#BLOCKED} or {@link Outcome#BUSY}, or wait behind a call that has. */
    public Operation blocking(Blocking how, Order inOrder) {
        blocking = how;
        order = inOrder;
        return this;
    }

    /** Says that it takes something, such as a lock or an item, and so must not run once its client has gone. */
    public Operation needingClient() {
        needsClient = true;
        return this;
    }

    /** Puts something in front of its handler, if it runs on the connection. */
    public Operation behind(UnaryOperator<OnConnection> gate) {
        onConnection = onConnection == null ? null : gate.apply(onConnection);
        return this;
    }

    /** Says that it may end as {@link Outcome#UNFINISHED}, which only the first request of a lane can. */
    public Operation inSteps() {
        takesSteps = true;
        return this;
    }

    public MessageType type() {
        return type;
    }

    public Access access() {
        return access;
    }

    public boolean isWrite() {
        return access == Access.WRITE;
    }
}
