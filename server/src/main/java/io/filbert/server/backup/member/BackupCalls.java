package io.filbert.server.backup.member;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.onConnection;
import static java.util.Objects.requireNonNull;

import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.ObjectSettings;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.backup.format.Order;
import io.filbert.server.backup.format.RecordLayout;
import io.filbert.server.backup.format.RecordOutput;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.Structure;
import io.filbert.wire.Decoder;
import io.filbert.wire.Encoder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * The calls of {@code filbert backup}, and through {@link RestoreCalls} those of {@code filbert restore}.
 *
 * <pre>
 * BACKUP_READ     | member's index: 4 | an Order.Read |     answered as Chunk says
 * BACKUP_CUT      | an Order.Hold or Order.End |            answered with a frame for each Mark
 * BACKUP_CATALOG  | page, from 0: 4 |                       answered with a frame of records, which is empty at the end
 * </pre>
 *
 * Between members an order is a {@code PARTITION_BACKUP}: {@code | the backup's id | order |}.
 */
public final class BackupCalls implements Structure {
    private static final int CATALOG_PAGE_BYTES = 128 << 10;

    private final Engine engine;
    private final Captures captures = new Captures();

    /** What one connection has not read yet of the catalog. */
    private static final class CatalogPages {
        final Queue<Consumer<RecordOutput>> items = new ArrayDeque<>();
        int next;
    }

    public BackupCalls(Engine engine) {
        this.engine = engine;
    }

    @Override
    public List<Operation> operations() {
        List<Operation> all = new ArrayList<>(new RestoreCalls(engine).operations());
        all.add(onConnection(
                MessageType.BACKUP_READ,
                NONE,
                Need.ALL,
                (session, request) -> relayOf(session)
                        .read(
                                request.correlationId,
                                request.message.fixedInt(0),
                                nextOrder(request, Order.Read.class))));
        all.add(onConnection(MessageType.BACKUP_CUT, NONE, Need.ALL, this::cutOrEnd));
        all.add(onConnection(MessageType.BACKUP_CATALOG, NONE, Need.ALL, this::readCatalog));
        all.add(Operation.forMember(
                MessageType.PARTITION_BACKUP,
                (worker, request, answer) -> captures.execute(
                        worker,
                        requireNonNull(request.message.fixedUuid(0)),
                        nextOrder(request, Order.class),
                        request.correlationId,
                        answer)));
        return all;
    }

    private void cutOrEnd(Session session, Request request) {
        Order order = nextOrder(request, Order.class);
        if (order instanceof Order.Hold hold) {
            relayOf(session).cut(request.correlationId, hold);
        } else if (order instanceof Order.End) {
            relayOf(session).end(request.correlationId);
        } else {
            throw RequestException.malformed("no order for a backup");
        }
    }

    private Relay relayOf(Session session) {
        return session.state(Relay.class, () -> new Relay(session, captures));
    }

    private void readCatalog(Session session, Request request) {
        CatalogPages pages = session.state(CatalogPages.class, CatalogPages::new);
        Queue<Consumer<RecordOutput>> items = pages.items;
        int number = request.message.fixedInt(0);
        if (number == 0) {
            items.clear();
            listCatalog(items);
        } else if (number != pages.next) {
            throw new RequestException(ErrorCode.ILLEGAL_STATE, "The connection was lost while the catalog was read");
        }
        pages.next = number + 1;
        RecordOutput page = new RecordOutput();
        while (!items.isEmpty() && page.length() < CATALOG_PAGE_BYTES) {
            items.remove().accept(page);
        }
        session.respond(request).bytes(page.records(), 0, page.length()).endMessage();
    }

    private void listCatalog(Queue<Consumer<RecordOutput>> items) {
        for (CatalogEntry entry : engine.catalog().entries()) {
            if (entry.isOpen()) {
                items.add(out -> {
                    out.object(entry.name(), RecordLayout.NO_PARTITION);
                    out.add(RecordLayout.LISTED);
                    if (entry.isDefined()) {
                        out.add(RecordLayout.SETTINGS, Encoder.encode(ObjectSettings.class, entry.settings()));
                    }
                });
            }
        }
        engine.catalog()
                .addedBlocks()
                .forEach((block, settings) -> items.add(out -> {
                    out.object(block, RecordLayout.NO_PARTITION);
                    out.add(RecordLayout.SETTINGS, Encoder.encode(ObjectSettings.class, settings));
                }));
        engine.schemas().all().forEach(schema -> items.add(out -> out.add(RecordLayout.SCHEMA, schema)));
    }

    private static <T extends Order> T nextOrder(Request request, Class<T> type) {
        try {
            return type.cast(Decoder.decode(Order.class, request.message.nextSlice()));
        } catch (IllegalArgumentException | ClassCastException malformed) {
            throw RequestException.malformed("no order for a backup");
        }
    }
}
