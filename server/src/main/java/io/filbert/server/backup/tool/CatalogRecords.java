package io.filbert.server.backup.tool;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.ObjectName;
import io.filbert.client.OutcomeUnknownException;
import io.filbert.client.internal.net.Call;
import io.filbert.protocol.MessageType;
import io.filbert.server.backup.format.RecordInput;
import io.filbert.server.backup.format.RecordLayout;
import io.filbert.server.backup.format.RecordOutput;
import io.filbert.server.backup.format.Selection;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The objects and the added blocks of settings that a cluster or a file has. */
record CatalogRecords(Set<ObjectName> objects, Map<ObjectName, byte[]> blocks) {
    private static final int PAGE_BYTES = 1 << 20;
    private static final int MAX_ATTEMPTS = 5;

    CatalogRecords() {
        this(new TreeSet<>(), new TreeMap<>());
    }

    /** Reads a cluster's. Schemas can be many, so they are passed on and not kept. A broken connection repeats some. */
    static CatalogRecords read(Link link, Consumer<ByteBuffer> schemas) {
        for (int attempt = 1; ; attempt++) {
            try {
                return readPages(link, schemas);
            } catch (OutcomeUnknownException | IllegalStateException lost) {
                // The latter is a member's answer to a new connection that asks for a later page.
                if (attempt == MAX_ATTEMPTS) {
                    throw lost;
                }
            }
        }
    }

    private static CatalogRecords readPages(Link link, Consumer<ByteBuffer> schemas) {
        CatalogRecords catalog = new CatalogRecords();
        for (int number = 0; ; number++) {
            Call call = new Call(MessageType.BACKUP_CATALOG);
            call.request.putInt(number);
            ByteBuffer page = link.call(call).nextFrame();
            if (!page.hasRemaining()) {
                return catalog;
            }
            RecordOutput ofSchemas = new RecordOutput();
            ObjectName named = null;
            for (RecordInput in = new RecordInput(page, 0); in.next(); ) {
                switch (in.kind()) {
                    case RecordLayout.OBJECT -> named = in.object();
                    case RecordLayout.SCHEMA -> ofSchemas.copy(in);
                    default -> catalog.add(requireNonNull(named), in);
                }
            }
            schemas.accept(ofSchemas.records());
        }
    }

    /** Takes a {@code LISTED} or a {@code SETTINGS}. */
    void add(ObjectName named, RecordInput record) {
        if (record.kind() == RecordLayout.LISTED) {
            objects.add(named);
        } else {
            blocks.put(named, record.copyValue());
        }
    }

    CatalogRecords only(Selection selection) {
        CatalogRecords selected = new CatalogRecords();
        objects.stream().filter(selection::includes).forEach(selected.objects::add);
        selection.blocksFor(objects, blocks.keySet()).forEach(block -> selected.blocks.put(block, blocks.get(block)));
        return selected;
    }

    void write(Consumer<ByteBuffer> pages) {
        RecordOutput page = new RecordOutput();
        for (ObjectName object : objects) {
            page = withRoom(page, pages);
            page.object(object, RecordLayout.NO_PARTITION);
            page.add(RecordLayout.LISTED);
        }
        for (Map.Entry<ObjectName, byte[]> block : blocks.entrySet()) {
            page = withRoom(page, pages);
            page.object(block.getKey(), RecordLayout.NO_PARTITION);
            page.add(RecordLayout.SETTINGS, block.getValue());
        }
        pages.accept(page.records());
    }

    private static RecordOutput withRoom(RecordOutput page, Consumer<ByteBuffer> pages) {
        if (page.length() < PAGE_BYTES) {
            return page;
        }
        pages.accept(page.records());
        return new RecordOutput();
    }
}
