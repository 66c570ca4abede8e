package io.filbert.server.importer;

import io.filbert.protocol.CompactLayout;
import io.filbert.protocol.Data;
import io.filbert.protocol.RequestException;
import io.filbert.protocol.Schema;
import io.filbert.protocol.TypeId;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Gives the target the Compact schemas that a key or a value needs. No call lists a cluster's schemas, so their ids have
 * to be found in the data.
 *
 * <p>A record may lie in a collection, or in what a user's serializer has written, and only the user's classes can parse
 * that. But its type id always comes just before its schema's id. So each such run of bytes is a candidate, and the source
 * says whether it has that schema. Records inside records have no type id, and are found through the outer schema.
 */
final class Schemas {
    private static final int MAX_FALSE_IDS = 4096;

    private final LongFunction<@Nullable Schema> fetch;
    private final BiConsumer<Long, Schema> publish;

    /** Bounded by the target's limit on schemas. */
    private final Map<Long, CompactLayout> carried = new HashMap<>();

    private final Set<Long> falseIds = new HashSet<>();

    Schemas(LongFunction<@Nullable Schema> fetch, BiConsumer<Long, Schema> publish) {
        this.fetch = fetch;
        this.publish = publish;
    }

    void carry(byte[] data) {
        int type = TypeId.of(data);
        boolean isPlainArray = type < TypeId.BYTE_ARRAY && type >= TypeId.STRING + TypeId.TO_ARRAY;
        if (TypeId.isScalar(type) || type == TypeId.JSON || isPlainArray) {
            return;
        }
        // The header is big-endian whatever the client's order, so both are tried.
        ByteBuffer big = ByteBuffer.wrap(data);
        ByteBuffer little = ByteBuffer.wrap(data).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = Data.TYPE_OFFSET; at + Integer.BYTES + Long.BYTES <= data.length; at++) {
            int word = big.getInt(at);
            if (word == TypeId.COMPACT) {
                carryRecords(big, at + Integer.BYTES);
            }
            if (word == (at == Data.TYPE_OFFSET ? TypeId.COMPACT : Integer.reverseBytes(TypeId.COMPACT))) {
                carryRecords(little, at + Integer.BYTES);
            }
        }
    }

    private void carryRecords(ByteBuffer in, int outermost) {
        Deque<Integer> records = new ArrayDeque<>();
        records.add(outermost);
        try {
            // Bytes that only look like records may point to each other without end.
            for (int room = in.capacity() / Long.BYTES; room > 0 && !records.isEmpty(); room--) {
                int at = records.pop();
                CompactLayout layout = layoutOf(in.getLong(at));
                if (layout != null) {
                    addNested(in, at + Long.BYTES, layout, records);
                }
            }
        } catch (IndexOutOfBoundsException notARecord) {
            // It is copied as it is, like all other bytes.
        }
    }

    private static void addNested(ByteBuffer in, int afterId, CompactLayout layout, Deque<Integer> records) {
        int data = afterId + Integer.BYTES;
        for (CompactLayout.Slot slot : layout.slots.values()) {
            int offset = slot.type().item() == TypeId.COMPACT
                    ? CompactLayout.offset(in, data, in.getInt(afterId), slot.place())
                    : CompactLayout.NULL_OFFSET;
            if (offset != CompactLayout.NULL_OFFSET && slot.type().array()) {
                addItems(in, data + offset, records);
            } else if (offset != CompactLayout.NULL_OFFSET) {
                records.push(data + offset);
            }
        }
    }

    private static void addItems(ByteBuffer in, int array, Deque<Integer> records) {
        int items = array + 2 * Integer.BYTES;
        int count = in.getInt(array + Integer.BYTES);
        for (int i = 0; i < count && records.size() < in.capacity() / Long.BYTES; i++) {
            int offset = CompactLayout.offset(in, items, in.getInt(array), i);
            if (offset != CompactLayout.NULL_OFFSET) {
                records.push(items + offset);
            }
        }
    }

    private @Nullable CompactLayout layoutOf(long id) {
        CompactLayout layout = carried.get(id);
        if (layout != null || falseIds.contains(id)) {
            return layout;
        }
        Schema schema = fetch.apply(id);
        if (schema == null) {
            if (falseIds.size() == MAX_FALSE_IDS) {
                falseIds.clear();
            }
            falseIds.add(id);
            return null;
        }
        try {
            layout = new CompactLayout(schema);
        } catch (RequestException e) {
            throw new ImportException(
                    "Cannot copy the Compact type " + schema.typeName() + ": " + e.getMessage(), e, false);
        }
        publish.accept(id, schema);
        carried.put(id, layout);
        return layout;
    }
}
