package io.filbert.server.structure.map.query;

import io.filbert.memory.HeapShare;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.query.result.Accumulator;
import io.filbert.query.result.Aggregation;
import io.filbert.query.result.Paging;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.ResultMemory;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.structure.map.SideWork;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Answers an aggregation or a paging query, from the members' partial results. */
final class MergingSink extends Call implements QueryCall.Sink {
    /** More than this is not merged on a worker. */
    private static final int MAX_QUICK_BYTES = 16 << 10;

    /** Partial results are merged on the way whenever they have grown by this much, and doubled. */
    private static final int MERGE_BYTES = HeapShare.of(4 << 20);

    /** Partial results are on the heap as they came, as the objects of a merge, and as its result. */
    private static final int COPIES = 4;

    private final QueryPlan plan;

    private final Runnable onEnd;
    private final ResultMemory.Share memory;

    private List<byte[]> partials = new ArrayList<>();
    private long bytes;
    private long mergeAtBytes = MERGE_BYTES;

    MergingSink(Session session, QueryPlan plan, MessageType type, long correlationId, Runnable onEnd) {
        super(session, type, correlationId);
        this.plan = plan;

        memory = session.engine.budget().results().newShare();
        this.onEnd = () -> {
            memory.release();
            onEnd.run();
        };
    }

    @Override
    public void take(TurnResult result, Runnable resume) {
        result.partials.forEach(this::add);
        if (!memory.hold(COPIES * bytes)) {
            fail(ResultMemory.exceeded());
        }
        if (bytes < mergeAtBytes || hasFailed()) {
            resume.run();
            return;
        }
        List<byte[]> due = partials;
        partials = new ArrayList<>();
        bytes = 0;
        Consumer<byte[]> then = merged -> {
            add(merged);
            mergeAtBytes = MERGE_BYTES + 2L * merged.length;
            resume.run();
        };
        SideWork.run(plan.services, session, true, () -> merge(due).partial(), then, error -> {
            fail(error);
            resume.run();
        });
    }

    @Override
    public Call call() {
        return this;
    }

    @Override
    public void end() {
        if (hasFailed()) {
            respond();
            onEnd.run();
            return;
        }
        Consumer<HeapMessageWriter> then = response -> {
            Buffer reply = session.engine.budget().copyOfReply(response.buffer(), 0, response.position());
            session.send(reply);
            onEnd.run();
        };
        SideWork.run(plan.services, session, bytes > MAX_QUICK_BYTES, this::response, then, error -> {
            session.refuse(correlationId, error);
            onEnd.run();
        });
    }

    private void add(byte[] partial) {
        partials.add(partial);
        bytes += partial.length;
    }

    private Accumulator merge(List<byte[]> parts) {
        Accumulator whole = plan.newAccumulator();
        parts.forEach(whole::merge);
        return whole;
    }

    private HeapMessageWriter response() {
        HeapMessageWriter out = new HeapMessageWriter();
        out.beginResponse(type, correlationId);
        Accumulator whole = merge(partials);
        if (whole instanceof Paging page) {
            writePage(page, out);
        } else {
            byte[] result = ((Aggregation) whole).result();
            if (result == null) {
                out.nullFrame();
            } else {
                out.bytes(result);
            }
        }
        out.endMessage();
        return out;
    }

    private void writePage(Paging page, MessageWriter out) {
        out.begin();
        for (Paging.Entry entry : page.entries()) {
            if (type != MessageType.MAP_VALUES_WITH_PAGING_PREDICATE) {
                out.bytes(entry.key());
            }
            if (type != MessageType.MAP_KEY_SET_WITH_PAGING_PREDICATE) {
                out.bytes(entry.value());
            }
        }
        QueryMessage.writeAnchors(out.end(), page.anchors());
    }
}
