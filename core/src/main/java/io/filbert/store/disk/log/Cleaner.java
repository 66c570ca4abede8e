package io.filbert.store.disk.log;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Walks the segment with the fewest live entries, so that they can be written again and it be freed. Confined to one thread. */
public final class Cleaner implements AutoCloseable {
    /** Sees each entry of a segment, live or not. The record is valid during the call. */
    public interface Visitor {
        void visit(int page, int fingerprint, int partition, ByteBuffer buffer, int offset, int recordBytes);

        /** Whether it can take all the entries of another block. */
        boolean wantsMore();
    }

    /** The most entries that a block can have. */
    public static final int MAX_BLOCK_ENTRIES =
            BlockFormat.MAX_SHARED_BYTES / (BlockFormat.ENTRY_HEADER_BYTES + Integer.BYTES);

    private static final int STEP_PAGES = 64;

    private final Log log;
    private final BlockReader reader;
    private @Nullable LogSegment segment;
    private int nextPage;
    private int endPage;

    public Cleaner(Log log) {
        this.log = log;
        reader = new BlockReader(log);
    }

    /**
     * Shows some blocks, and returns false if there is nothing to clean. The entries that the call before has shown must
     * have been moved by now.
     */
    public boolean step(long nowMillis, Visitor visitor) {
        if (segment != null && (nextPage >= endPage || log.isEmpty(segment))) {
            log.endCleaning(segment, nowMillis);
            segment = null;
        }
        LogSegment current = segment != null ? segment : begin(nowMillis);
        if (current == null) {
            return false;
        }
        for (int stop = Math.min(nextPage + STEP_PAGES, endPage); nextPage < stop && visitor.wantsMore(); ) {
            nextPage += showBlock(current, visitor);
        }
        return true;
    }

    @Override
    public void close() {
        reader.close();
    }

    private @Nullable LogSegment begin(long nowMillis) {
        segment = log.beginCleaning(nowMillis);
        if (segment != null) {
            nextPage = log.firstPageOf(segment);
            endPage = nextPage + segment.blockPages;
            reader.forgetPages();
        }
        return segment;
    }

    /** Returns the pages that it took. What cannot be read is passed over, and keeps its segment from being freed. */
    private int showBlock(LogSegment current, Visitor visitor) {
        try {
            try {
                reader.readAhead(nextPage, current.generation, Math.min(STEP_PAGES, endPage - nextPage));
            } catch (IOException maybeANeighbour) {
                reader.read(nextPage, current.generation);
            }
        } catch (IOException unreadable) {
            return 1;
        }
        ByteBuffer entries = reader.entries;
        for (int at = 0; at < reader.entriesBytes; at += BlockFormat.entryBytes(entries, at)) {
            visitor.visit(
                    nextPage,
                    entries.getInt(at),
                    entries.getShort(at + BlockFormat.PARTITION_OFFSET),
                    entries,
                    at + BlockFormat.ENTRY_HEADER_BYTES,
                    entries.getInt(at + BlockFormat.LENGTH_OFFSET));
        }
        return reader.blockPages;
    }
}
