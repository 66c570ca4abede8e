package io.filbert.client.internal.map;

import static java.util.Objects.requireNonNull;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.client.query.PagingPredicate;
import io.filbert.client.query.Predicate;
import io.filbert.protocol.MessageWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A page, and the anchors: the last entry of each page before, kept as the member sent them. */
public final class Paging<K, V> implements PagingPredicate<K, V> {
    private final Predicate<?, ?> predicate;
    private final int pageSize;
    private int page;

    private @Nullable Selection anchored;
    private byte[] anchorPages = new byte[0];
    private List<byte @Nullable []> anchorKeysAndValues = List.of();

    public Paging(Predicate<?, ?> predicate, int pageSize) {
        if (pageSize < 1) {
            throw new IllegalArgumentException("pageSize must be positive");
        }
        this.predicate = predicate;
        this.pageSize = pageSize;
    }

    @Override
    public void nextPage() {
        page++;
    }

    @Override
    public void previousPage() {
        page = Math.max(0, page - 1);
    }

    @Override
    public int getPage() {
        return page;
    }

    @Override
    public void setPage(int page) {
        if (page < 0) {
            throw new IllegalArgumentException("page must not be negative");
        }
        this.page = page;
    }

    @Override
    public int getPageSize() {
        return pageSize;
    }

    @Override
    public void reset() {
        page = 0;
        forgetAnchors();
    }

    /** Adds the protocol's {@code PagingPredicateHolder}. No partition keys stand for all partitions. */
    Call writeTo(Call call, ObjectCalls calls, Selection selection, List<Object> partitionKeys) {
        if (selection != anchored) {
            // They belong to another order.
            forgetAnchors();
            anchored = selection;
        }
        MessageWriter out = call.request;
        out.begin().frame().putInt(pageSize).putInt(page).putByte(selection.id);
        out.begin().bytes(anchorPages).begin();
        for (byte[] data : anchorKeysAndValues) {
            if (data == null) {
                out.nullFrame();
            } else {
                out.bytes(data);
            }
        }
        // The nulls are a comparator, and the single partition key of older clients.
        out.end().end().bytes(calls.value(predicate)).nullFrame().nullFrame();
        if (partitionKeys.isEmpty()) {
            out.nullFrame();
        } else {
            out.begin();
            partitionKeys.forEach(key -> out.bytes(calls.key(key)));
            out.end();
        }
        out.end();
        return call;
    }

    void readAnchors(Message reply) {
        reply.reader.begin();
        byte[] pages = requireNonNull(reply.nextBytesOrNull());
        anchorKeysAndValues = reply.<byte @Nullable []>nextList(Message::nextBytesOrNull);
        anchorPages = pages;
    }

    private void forgetAnchors() {
        anchorPages = new byte[0];
        anchorKeysAndValues = List.of();
    }
}
