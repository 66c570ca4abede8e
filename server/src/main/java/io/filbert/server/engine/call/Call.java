package io.filbert.server.engine.call;

import io.filbert.catalog.CatalogAnswer;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.ObjectName;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.SlowCall;
import io.filbert.server.engine.call.PartitionWalk.Place;
import io.filbert.server.engine.event.Subjects;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A client's call that takes several steps, in partitions or in the catalog. The first error of any step becomes its
 * answer. Confined to the connection's worker.
 */
public class Call {
    /** A cursor after which a partition needs no further step. So is any other negative one. */
    public static final long END = -1;

    /** What a request to the catalog counts as in its connection's backlog, which so bounds their number. */
    private static final int CATALOG_REQUEST_BYTES = 16 << 10;

    private static final int WAITING_REQUEST_BYTES = 256;
    private static final int CATALOG_REQUESTS_AT_ONCE = 64;

    /** A request for one partition at a time, which is parked, forwarded and held like a client's. */
    public interface Steps {
        /** Adds the parameters. */
        void write(long cursor, MessageWriter out);

        /** Takes over a reply that is no error, and names the next cursor, now or later. */
        void take(Buffer reply, LongConsumer next);

        /** Whether the rest of the walk would be of no use. */
        default boolean isSatisfied() {
            return false;
        }
    }

    public final Session session;
    public final MessageType type;
    public final long correlationId;

    private final String subject;
    private final long startNanos;
    private @Nullable Buffer error;

    public Call(Session session, Request request) {
        this(session, request.type, request.correlationId);
    }

    public Call(Session session, MessageType type, long correlationId) {
        this.session = session;
        this.type = type;
        this.correlationId = correlationId;
        subject = session.subject();
        startNanos = session.worker.nowNanos;
    }

    public final boolean hasFailed() {
        return error != null;
    }

    public final void fail(RequestException failure) {
        session.executor.replies.error(correlationId, failure, this::fail);
    }

    /** Takes an error message over. */
    public void fail(Buffer reply) {
        if (error == null) {
            error = reply.chargeTo(null);
        } else {
            reply.release();
        }
    }

    /** Sends the error, if there is one, and else a response with these parameters. */
    public void respond(Consumer<MessageWriter> parameters) {
        if (error != null) {
            session.executor.replies.noteForwarded(error);
            session.send(error);
        } else {
            parameters.accept(session.worker.outbox.beginResponse(type, correlationId));
            session.worker.outbox.endMessage();
        }
    }

    public final void respond() {
        respond(response -> {});
    }

    /** Has the call recorded as a slow one, if it has taken long when its walk over an object ends. */
    public final Runnable timed(String object, Runnable end) {
        return () -> {
            if (session.engine.nanoTime() - startNanos > SlowCall.MIN_NANOS) {
                session.executor.noteSlow(type, object, SlowCall.Cause.WALK, startNanos);
            }
            end.run();
        };
    }

    /** Walks all partitions from a cursor on, a few at a time and with I/O between the steps. */
    public final void walk(MessageType stepType, long firstCursor, int stepsAtOnce, Steps steps, Runnable then) {
        walk(stepType, allPartitions(), firstCursor, stepsAtOnce, steps, timed(subject, then));
    }

    /** Takes one quick step in every partition. All are queued at once, so a later request cannot overtake them. */
    public final void askAll(
            MessageType stepType, Consumer<MessageWriter> parameters, Consumer<MessageReader> gather, Runnable then) {
        ask(stepType, allPartitions(), parameters, gather, timed(subject, then));
    }

    /** Has the owner of an object's name tell its listeners of something that has happened to it as a whole. */
    public final void announce(ObjectName object, int eventTypes, long number, Runnable then) {
        announce(object, object, eventTypes, number, "", then);
    }

    /** Likewise after the events of one partition, or in each for {@link Frames#NO_PARTITION}. */
    public final void announceIn(int partition, ObjectName object, int eventTypes, long number, Runnable then) {
        IntStream partitions = partition == Frames.NO_PARTITION ? allPartitions() : IntStream.of(partition);
        ask(
                MessageType.PARTITION_ANNOUNCE,
                partitions,
                announcement(object, eventTypes, number, "", ""),
                reply -> {},
                then);
    }

    /** Goes on with the catalog's answer. If that is a refusal, it answers the call instead. */
    public final void askCatalog(CatalogRequest request, Consumer<CatalogAnswer> then) {
        ask(request, answer -> {
            if (answer.refusal() == null) {
                then.accept(answer);
            } else {
                respond();
            }
        });
    }

    /** Likewise for many requests, of which only a few are under way at a time. */
    final void askCatalog(List<? extends CatalogRequest> requests, Runnable then) {
        long cost = requests.stream().mapToLong(Call::bytesOf).sum();
        session.backlog.requests.accept(cost);
        askInRounds(requests, () -> {
            session.backlog.requests.accept(-cost);
            if (hasFailed()) {
                respond();
            } else {
                then.run();
            }
        });
    }

    private void askInRounds(List<? extends CatalogRequest> requests, Runnable then) {
        int count = hasFailed() ? 0 : Math.min(requests.size(), CATALOG_REQUESTS_AT_ONCE);
        int[] unanswered = {count};
        if (count == 0) {
            then.run();
        }
        for (CatalogRequest request : requests.subList(0, count)) {
            ask(request, answer -> {
                if (--unanswered[0] == 0) {
                    askInRounds(requests.subList(count, requests.size()), then);
                }
            });
        }
    }

    /** {@code speaker} decides the partition. With a {@code text}, the event has that object's name and the text. */
    final void announce(
            ObjectName subject, ObjectName speaker, int eventTypes, long number, String text, Runnable then) {
        Consumer<MessageWriter> parameters =
                announcement(subject, eventTypes, number, text.isEmpty() ? "" : speaker.name(), text);
        int partition = Subjects.partitionOf(speaker, session.engine.store().partitionCount());
        ask(MessageType.PARTITION_ANNOUNCE, IntStream.of(partition), parameters, reply -> {}, then);
    }

    private static Consumer<MessageWriter> announcement(
            ObjectName subject, int eventTypes, long number, String speaker, String text) {
        return out -> out.putInt(eventTypes)
                .putLong(number)
                .bytes(Subjects.encode(subject))
                .string(speaker)
                .string(text);
    }

    private void ask(
            MessageType stepType,
            IntStream partitions,
            Consumer<MessageWriter> parameters,
            Consumer<MessageReader> gather,
            Runnable then) {
        Steps once = new Steps() {
            @Override
            public void write(long cursor, MessageWriter out) {
                parameters.accept(out);
            }

            @Override
            public void take(Buffer reply, LongConsumer next) {
                gather.accept(reply.asResponse());
                reply.release();
                next.accept(END);
            }
        };
        walk(stepType, partitions, 0, Integer.MAX_VALUE, once, then);
    }

    private void walk(
            MessageType stepType, IntStream partitions, long firstCursor, int stepsAtOnce, Steps steps, Runnable then) {
        PartitionWalk.Step step = (group, goOn) -> {
            int partition = group.get(0).partition();
            LongConsumer next =
                    cursor -> goOn.accept(cursor < 0 ? List.of() : List.of(List.of(new Place(partition, cursor))));
            Outbox out = session.worker.outbox;
            int mark = out.position();
            // With the client's correlation id, a step's error can be passed on as it is.
            steps.write(group.get(0).cursor(), out.beginRequest(stepType, correlationId, partition));
            session.submit(partition, mark, reply -> {
                Runnable take = () -> session.post(() -> take(reply, steps, next));
                if (stepsAtOnce == Integer.MAX_VALUE) {
                    take.run();
                } else {
                    session.worker.afterIo(take);
                }
            });
        };
        new PartitionWalk(stepsAtOnce, step, steps::isSatisfied, then)
                .start(partitions
                        .mapToObj(partition -> List.of(new Place(partition, firstCursor)))
                        .toList());
    }

    private void ask(CatalogRequest request, Consumer<CatalogAnswer> then) {
        session.backlog.requests.accept(CATALOG_REQUEST_BYTES);
        session.engine
                .parts
                .catalogRequests()
                .accept(
                        request,
                        answer -> session.post(() -> {
                            session.backlog.requests.accept(-CATALOG_REQUEST_BYTES);
                            String refusal = answer.refusal();
                            if (refusal != null) {
                                fail(new RequestException(codeOf(request, answer), refusal));
                            }
                            then.accept(answer);
                        }));
    }

    /** About what a request that waits for its round takes on the Java heap. */
    private static long bytesOf(CatalogRequest request) {
        return WAITING_REQUEST_BYTES
                + (request instanceof CatalogRequest.AddSchema added
                        ? added.schema().remaining()
                        : 0L);
    }

    private void take(Buffer reply, Steps steps, LongConsumer next) {
        if (reply.asResponse().isError()) {
            fail(reply);
            next.accept(END);
        } else {
            steps.take(reply.chargeTo(null), next);
        }
    }

    private IntStream allPartitions() {
        return IntStream.range(0, session.engine.store().partitionCount());
    }

    private static ErrorCode codeOf(CatalogRequest request, CatalogAnswer answer) {
        if (answer.isCutOff()) {
            return ErrorCode.SPLIT_BRAIN_PROTECTION;
        }
        return request instanceof CatalogRequest.AddBlock
                ? ErrorCode.INVALID_CONFIGURATION
                : ErrorCode.ILLEGAL_ARGUMENT;
    }
}
