package io.filbert.server.structure.map;

import io.filbert.failure.JavaHeap;
import io.filbert.map.Maps;
import io.filbert.protocol.Data;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.engine.call.ListCall;
import io.filbert.server.structure.map.MapWalks.Scan;
import io.filbert.server.structure.map.processor.ObjectEquality;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Serves {@code keySet}, {@code values}, {@code entrySet} or {@code containsValue}: walks every partition in {@link
 * ScanStep steps}, with I/O between them. It is no snapshot. Confined to the connection's worker.
 *
 * <p>A search that needs {@link ObjectEquality} fetches the values, and compares them on threads for user code.
 */
final class MapScan extends ListCall implements Call.Steps {
    private static final int PARTITIONS_AT_ONCE = 8;

    private final MapServices services;
    private final Maps maps;
    private final Scan scan;
    private final String mapName;
    private final Runnable onFinish;

    /** For {@code containsValue} the value; otherwise empty, and only there to count in the backlog. */
    private final Buffer wanted;

    private final boolean comparesObjects;

    /** Why some value could not be compared. It does not matter if another is equal. */
    private @Nullable RequestException undecided;

    private boolean found;

    MapScan(MapWalks walks, Scan scan, Session session, Request request, Runnable onFinish) {
        super(session, request.type, request.correlationId);
        services = walks.services();
        maps = walks.maps();
        this.scan = scan;
        this.onFinish = onFinish;
        mapName = walks.nextMap(request).name();
        MessageReader message = request.message;
        if (isSearch()) {
            message.nextData();
        }
        int from = isSearch() ? message.frameOffset() : message.position();
        wanted = session.engine
                .budget()
                .copyOfReply(message.buffer(), from, message.position())
                .chargeTo(session.backlog.requests);
        comparesObjects = isSearch()
                && maps.isIMap()
                && ObjectEquality.isNeeded(services, mapName, Data.type(wanted.bytes, wanted.start));
    }

    void start() {
        MessageType step =
                isSearch() && !comparesObjects ? MessageType.PARTITION_CONTAINS_VALUE : MessageType.PARTITION_SCAN;
        // A large value to search for is copied into each step.
        walk(
                step,
                ScanStep.FIRST_POSITION,
                wanted.length() > Backlog.FREE_BYTES ? 1 : PARTITIONS_AT_ONCE,
                this,
                this::end);
    }

    @Override
    public void write(long position, MessageWriter out) {
        int parts = (scan == Scan.VALUES || comparesObjects ? 0 : ScanStep.KEYS)
                | (scan == Scan.KEYS ? 0 : ScanStep.VALUES);
        MapWalks.putTypeCode(maps, out.putLong(position).putByte(parts))
                .string(mapName)
                .bytes(wanted.bytes, wanted.start, comparesObjects ? 0 : wanted.length());
    }

    @Override
    public void take(Buffer reply, LongConsumer next) {
        MessageReader step = reply.asResponse();
        long position = step.fixedLong(ScanStep.POSITION_OFFSET);
        found |= step.fixedByte(ScanStep.FLAG_OFFSET) != 0;
        if (comparesObjects) {
            compare(reply, () -> next.accept(position));
        } else {
            keep(reply);
            next.accept(position);
        }
    }

    @Override
    public boolean isSatisfied() {
        return found || hasFailed() || session.isClosed();
    }

    /** Takes a step's reply over. Neither it nor {@link #wanted} changes until the comparison has ended. */
    private void compare(Buffer reply, Runnable next) {
        if (reply.length() == ScanStep.bytesBeforeItems() + ScanStep.bytesAfterItems()) {
            reply.release();
            next.run();
            return;
        }
        SideWork.run(
                services,
                session,
                true,
                () -> hasEqualValue(reply),
                equal -> {
                    reply.release();
                    found |= equal;
                    next.run();
                },
                error -> {
                    reply.release();
                    undecided = error;
                    next.run();
                });
    }

    private boolean hasEqualValue(Buffer reply) {
        byte[] expected = JavaHeap.allocate(wanted.length());
        wanted.bytes.get(wanted.start, expected);
        ObjectEquality equality = new ObjectEquality(services, mapName, expected);
        RequestException failure = null;
        for (MessageReader values = reply.asResponse(); !values.skipEnd(); ) {
            try {
                if (equality.test(Entries.nextData(values))) {
                    return true;
                }
            } catch (RequestException notComparable) {
                failure = notComparable;
            }
        }
        if (failure != null) {
            throw failure;
        }
        return false;
    }

    private void keep(Buffer reply) {
        MapWalks.trimToItems(reply);
        if (reply.length() == 0) {
            reply.release();
        } else {
            add(reply);
        }
    }

    private void end() {
        wanted.release();
        if (undecided != null && !found) {
            fail(undecided);
        }
        if (isSearch()) {
            respond(out -> out.putBoolean(found));
        } else {
            respondWithList(rest -> {});
        }
        onFinish.run();
    }

    private boolean isSearch() {
        return scan == Scan.SEARCH;
    }
}
