package io.filbert.query.result;

import io.filbert.protocol.Data;
import io.filbert.query.read.AttributePath;
import io.filbert.query.read.ByteOrders;
import io.filbert.query.read.EntryReader;
import io.filbert.query.read.Input;
import io.filbert.query.read.NeedsUserCode;
import io.filbert.query.read.Output;
import io.filbert.query.read.UserCode;
import io.filbert.query.value.Cell;
import io.filbert.query.value.Errors;
import io.filbert.query.value.ValueKind;
import io.filbert.store.record.EntryRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds one page of a sorted result. It keeps the first entries after the nearest anchor, which is the last entry of an
 * earlier page, and only as many as reach to the end of the wanted page.
 */
public final class Paging implements Accumulator {
    private static final int BY_VALUE = 1;

    /** What an entry costs on the Java heap beside its bytes. */
    private static final int OVERHEAD_BYTES = 192;

    @SuppressWarnings("ArrayRecordComponent") // Only carries bytes to a reply.
    public record Entry(byte[] key, byte[] value) {}

    /** The last entry of a page. */
    @SuppressWarnings("ArrayRecordComponent") // As above.
    public record Anchor(int page, byte[] key, byte[] value) {}

    /** With what it is sorted by: null under a comparator. */
    private record Item(Entry entry, Cell rank, int keyHash) {}

    private final String map;
    private final ThreadLocal<EntryReader> readers;
    private final UserCode code;
    private final @Nullable Object comparator;
    private final AttributePath sortedBy;
    private final int page;
    private final int pageSize;
    private final List<Anchor> anchors;
    private final int anchorPage;
    private final @Nullable Item anchor;

    /** The last one first. */
    private final PriorityQueue<Item> kept = new PriorityQueue<>((first, second) -> compare(second, first));

    private long keptBytes;

    /**
     * How many entries look like little-endian numbers, or {@link ByteOrders#BIG_ENDIAN} once one does not. Only a
     * predicate shows a client's byte order, so without one the entries have to.
     */
    private long reversedEntries;

    public Paging(
            String map,
            ThreadLocal<EntryReader> readers,
            boolean hasPredicate,
            @Nullable Object comparator,
            int iterationType,
            int page,
            int pageSize,
            List<Anchor> anchors) {
        if (page < 0 || pageSize <= 0) {
            throw Errors.invalid("A page's number cannot be negative, and its size has to be positive");
        }
        this.map = map;
        this.readers = readers;
        this.comparator = comparator;
        this.page = page;
        reversedEntries = hasPredicate ? ByteOrders.BIG_ENDIAN : 0;
        this.pageSize = pageSize;
        this.anchors = List.copyOf(anchors);
        code = readers.get().detached(map).userCode();
        sortedBy = iterationType == BY_VALUE ? AttributePath.VALUE : AttributePath.KEY;
        anchorPage = Math.min(page, anchors.size()) - 1;
        anchor = anchorPage < 0
                ? null
                : itemOf(readers.get().of(map, anchors.get(anchorPage).key, anchors.get(anchorPage).value));
    }

    @Override
    public boolean add(EntryRecord entry) {
        try {
            addNew(readers.get().of(map, entry));
            return true;
        } catch (NeedsUserCode e) {
            return false;
        }
    }

    @Override
    public void add(byte[] key, byte[] value) {
        addNew(readers.get().of(map, key, value));
    }

    @Override
    public long heapBytes() {
        return keptBytes;
    }

    @Override
    public byte[] partial() {
        Output out = new Output().putLong(reversedEntries).putInt(kept.size());
        kept.forEach(item -> out.putBytes(item.entry.key).putBytes(item.entry.value));
        return out.toArray();
    }

    @Override
    public void merge(byte[] partial) {
        Input.parse(partial, 0, "partial result", readers.get(), in -> {
            countReversed(in.number());
            for (int left = in.count(); left > 0; left--) {
                offer(readers.get().of(map, in.bytes(), in.bytes()));
            }
            return this;
        });
    }

    /** The wanted page, in order. */
    public List<Entry> entries() {
        return sorted().skip(wanted() - pageSize).toList();
    }

    /** The client's anchors, with those of all the full pages that were passed. */
    public List<Anchor> anchors() {
        List<Anchor> result = new ArrayList<>(anchors);
        List<Entry> entries = sorted().toList();
        for (int full = 1; full <= entries.size() / pageSize; full++) {
            Entry last = entries.get(full * pageSize - 1);
            Anchor fresh = new Anchor(anchorPage + full, last.key, last.value);
            if (fresh.page < result.size()) {
                result.set(fresh.page, fresh);
            } else {
                result.add(fresh);
            }
        }
        return result;
    }

    private void addNew(EntryReader reader) {
        offer(reader);
        if (reversedEntries != ByteOrders.BIG_ENDIAN) {
            countReversed(reader.byteOrderHint());
        }
    }

    private void countReversed(long more) {
        reversedEntries = Math.min(reversedEntries, more) < 0 ? ByteOrders.BIG_ENDIAN : reversedEntries + more;
    }

    private Stream<Entry> sorted() {
        // A single entry could be a pair of sentinels such as Integer.MIN_VALUE.
        if (reversedEntries > 1) {
            throw Errors.littleEndianNumbers();
        }
        return kept.stream().sorted(this::compare).map(Item::entry);
    }

    private long wanted() {
        return (long) pageSize * ((long) page - anchorPage);
    }

    private void offer(EntryReader reader) {
        Item last = kept.size() < wanted() ? null : kept.peek();
        if (comparator == null) {
            // Most entries are out by their rank alone, and are never copied.
            Cell rank = rankOf(reader);
            if ((anchor != null && rank.compareTo(anchor.rank) < 0)
                    || (last != null && rank.compareTo(last.rank) > 0)) {
                return;
            }
        }
        Item item = itemOf(reader);
        if (anchor != null && compare(item, anchor) <= 0) {
            return;
        }
        kept.add(item);
        keptBytes += bytesOf(item) - (last == null ? 0 : bytesOf(kept.remove()));
        if (keptBytes > Output.MAX_BYTES) {
            throw Errors.tooLarge("A page, with those that are skipped to reach it,", Output.MAX_BYTES);
        }
    }

    private Item itemOf(EntryReader reader) {
        if (comparator != null) {
            reader.userCode();
        }
        Cell rank = Cell.of(comparator == null ? rankOf(reader).toObject() : null);
        reader.read(AttributePath.KEY, (cell, unused) -> true);
        int keyHash = Objects.hashCode(reader.cell.toObject());
        return new Item(new Entry(reader.copy(true), reader.copy(false)), rank, keyHash);
    }

    private Cell rankOf(EntryReader reader) {
        reader.read(sortedBy, (cell, unused) -> true);
        if (reader.comparable(reader.cell, sortedBy).kind == ValueKind.NULL) {
            throw Errors.invalid("Paging cannot sort null");
        }
        return reader.cell;
    }

    /** Ties go by the key's hash code, as in Hazelcast, and then by its bytes, so that no entry is skipped. */
    private int compare(Item first, Item second) {
        byte[] key = first.entry.key;
        byte[] otherKey = second.entry.key;
        int order = comparator == null
                ? first.rank.compareTo(second.rank)
                : code.compare(map, comparator, key, first.entry.value, otherKey, second.entry.value);
        order = order != 0 ? order : Integer.compare(first.keyHash, second.keyHash);
        return order != 0
                ? order
                : Arrays.compare(key, Data.TYPE_OFFSET, key.length, otherKey, Data.TYPE_OFFSET, otherKey.length);
    }

    private static long bytesOf(Item item) {
        return OVERHEAD_BYTES + item.entry.key.length + item.entry.value.length + 2L * item.rank.textLength;
    }
}
