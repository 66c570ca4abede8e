package io.filbert.server.structure.cache;

import io.filbert.protocol.Data;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Caller;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import java.util.function.Consumer;

/**
 * Makes a call of its own for each of many keys, a few at a time. So each is atomic, waits only for its own key, and follows
 * its partition. The first error ends the whole. Confined to the connection's worker.
 */
final class KeySteps {
    private static final int STEPS_AT_ONCE = 64;

    /** What each key's step is. */
    interface Form {
        /** Adds the parameters. {@code item} adds the key and, if there is one, its value. */
        void write(MessageWriter out, Consumer<MessageWriter> item);

        /** Looks at a reply that is no error. {@code key} adds the key that it is about. */
        default void take(MessageReader reply, Consumer<MessageWriter> key) {}
    }

    private final Call call;
    private final Session session;
    private final MessageType type;
    private final Form form;
    private final Buffer items;
    private final int framesPerItem;
    private final Runnable then;

    private int nextItem;
    private int underWay;

    /** Takes over {@code items}, whose frames are keys, or keys and values in turn. */
    KeySteps(Call call, MessageType type, Form form, Buffer items, boolean hasValues, Runnable then) {
        this.call = call;
        this.type = type;
        this.form = form;
        this.then = then;
        session = call.session;
        this.items = items.chargeTo(session.backlog.requests);
        framesPerItem = hasValues ? 2 : 1;
        nextItem = items.start;
    }

    void advance() {
        if (session.isClosed() && !call.hasFailed()) {
            call.fail(Failures.outcomeUnknown());
        }
        while (nextItem < items.end && underWay < STEPS_AT_ONCE && !call.hasFailed()) {
            int item = nextItem;
            nextItem = after(item, framesPerItem);
            underWay++;
            submit(item);
        }
        if (underWay == 0) {
            items.release();
            then.run();
        }
    }

    private void submit(int item) {
        int partition = Data.partition(
                items.bytes,
                item + Frames.HEADER_BYTES,
                lengthOf(item),
                session.engine.store().partitionCount());
        Outbox out = session.worker.outbox;
        int mark = out.position();
        form.write(out.beginRequest(type, call.correlationId, partition), step -> copy(item, framesPerItem, step));
        session.submit(partition, mark, new Caller() {
            @Override
            public boolean waitsHere() {
                return true;
            }

            @Override
            public void replied(Buffer reply) {
                // Steps that end at once would otherwise keep the worker from its sockets.
                session.worker.afterIo(() -> session.post(() -> take(item, reply)));
            }
        });
    }

    private void take(int item, Buffer reply) {
        MessageReader response = reply.asResponse();
        if (response.isError()) {
            call.fail(reply);
        } else {
            form.take(response, out -> copy(item, 1, out));
            reply.release();
        }
        underWay--;
        advance();
    }

    private void copy(int first, int frames, MessageWriter out) {
        for (int i = 0, frame = first; i < frames; i++, frame = after(frame, 1)) {
            out.bytes(items.bytes, frame + Frames.HEADER_BYTES, lengthOf(frame));
        }
    }

    private int after(int frame, int frames) {
        return frames == 0 ? frame : after(frame + items.bytes.getInt(frame), frames - 1);
    }

    private int lengthOf(int frame) {
        return items.bytes.getInt(frame) - Frames.HEADER_BYTES;
    }
}
