package io.filbert.server.backup.tool;

import io.filbert.catalog.ObjectName;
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

    CatalogRecords() {
        this(new TreeSet<>(), new TreeMap<>());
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
