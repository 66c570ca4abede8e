package io.filbert.server.structure.map.store;

import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.engine.Caller;
import io.filbert.server.engine.Session;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends the member's own requests to partitions. They wait like a client's. Confined to the stores' worker. */
final class Steps {

    private static final long MIN_POLL_MILLIS = 20;
    private static final long MAX_POLL_MILLIS = 320;

    private final MapStores stores;
    private long lastCorrelationId;
    private @Nullable Session own;

    /** One partition's share of a walk. */
    interface Task {

        /** Calls {@code then} once. */
        void run(Consumer<@Nullable RequestException> then);
    }

    Steps(MapStores stores) {
        this.stores = stores;
    }

    /** The pause before a partition is asked again, after one of so long. */
    static long nextPoll(long millis) {
        return Math.max(MIN_POLL_MILLIS, Math.min(millis + millis / 4, MAX_POLL_MILLIS));
    }

    /** It stands for the client in these requests. */
    UUID self() {
        return stores.engine.membership().current().self().node();
    }

    void send(
            MessageType type,
            int partition,
            Consumer<MessageWriter> parameters,
            Consumer<MessageReader> then,
            Consumer<RequestException> onError) {
        HeapMessageWriter out = new HeapMessageWriter();
        parameters.accept(out.beginRequest(type, ++lastCorrelationId, partition));
        out.endMessage();
        Session session = session();
        Buffer request = stores.engine.budget().copyOfRequest(out.buffer(), 0, out.position());
        Caller caller = new Caller() {
            @Override
            public boolean waitsHere() {
                return true;
            }

            @Override
            public void replied(Buffer reply) {
                session.post(() -> {
                    MessageReader response = reply.asResponse();
                    try {
                        if (response.isError()) {
                            onError.accept(RequestException.read(response));
                        } else {
                            then.accept(response);
                        }
                    } finally {
                        reply.release();
                    }
                });
            }
        };
        session.post(() -> session.submit(partition, request, self(), caller));
    }

    private Session session() {
        if (own == null) {
            own = stores.worker().newSession();
        }
        return own;
    }

    /** Runs tasks, so many at once, until all have ended or one has failed. None of them may end before it returns. */
    static void runAll(List<Task> tasks, int atOnce, Consumer<@Nullable RequestException> then) {
        new Run(tasks.iterator(), atOnce, then).advance();
    }

    private static final class Run {

        private final Iterator<Task> tasks;
        private final int atOnce;
        private final Consumer<@Nullable RequestException> then;
        private int underWay;
        private @Nullable RequestException failure;

        Run(Iterator<Task> tasks, int atOnce, Consumer<@Nullable RequestException> then) {
            this.tasks = tasks;
            this.atOnce = atOnce;
            this.then = then;
        }

        void advance() {
            while (failure == null && underWay < atOnce && tasks.hasNext()) {
                underWay++;
                tasks.next().run(error -> {
                    underWay--;
                    failure = failure == null ? error : failure;
                    advance();
                });
            }
            if (underWay == 0) {
                then.accept(failure);
            }
        }
    }
}
