package io.filbert.store.disk.log;

import java.nio.ByteBuffer;

/** Entries on their way to the log. Confined to one thread. */
public final class WriteBatch {
    /** The page of an entry that was not written. */
    public static final int NO_PAGE = -1;

    public static final int MAX_ENTRIES = 4096;

    final int[] offsets = new int[MAX_ENTRIES];
    final int[] pages = new int[MAX_ENTRIES];
    ByteBuffer bytes = Device.newBuffer(0);

    private int count;
    private int length;

    /** Returns where in {@link #buffer} the record is to be put. */
    public int add(int fingerprint, int partition, int recordBytes) {
        int start = length;
        length += BlockFormat.ENTRY_HEADER_BYTES + recordBytes;
        if (length > bytes.capacity()) {
            bytes = Device.newBuffer(length + length / 2).put(0, bytes, 0, start);
        }
        bytes.putInt(start, fingerprint).putShort(start + BlockFormat.PARTITION_OFFSET, (short) partition);
        bytes.putInt(start + BlockFormat.LENGTH_OFFSET, recordBytes);
        offsets[count] = start;
        pages[count++] = NO_PAGE;
        return start + BlockFormat.ENTRY_HEADER_BYTES;
    }

    public ByteBuffer buffer() {
        return bytes;
    }

    public int count() {
        return count;
    }

    public int length() {
        return length;
    }

    public int fingerprint(int entry) {
        return bytes.getInt(offsets[entry]);
    }

    public int page(int entry) {
        return pages[entry];
    }

    public void clear() {
        count = 0;
        length = 0;
    }

    int entryBytes(int entry) {
        return BlockFormat.entryBytes(bytes, offsets[entry]);
    }
}
