package io.filbert.store.disk.log;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Reads a log's blocks, checks them and decompresses them. One thread at a time uses an instance. */
final class BlockReader implements AutoCloseable {
    /** The entries of the block that was read last, and the pages that it took. */
    ByteBuffer entries = Device.newBuffer(BlockFormat.MAX_SHARED_BYTES);

    int entriesBytes;
    int blockPages;

    private final Log log;
    private final ZstdDecompressCtx plain = new ZstdDecompressCtx();
    private final ZstdDecompressCtx withDictionary = new ZstdDecompressCtx();
    private int dictionaryCodec;

    private ByteBuffer pages = Device.newBuffer(Device.PAGE_BYTES);
    private int firstPage;
    private int pageCount;

    BlockReader(Log log) {
        this.log = log;
    }

    /** Returns the number of pages that it read. */
    int read(int page, int generation) throws IOException {
        pageCount = 0;
        return readAhead(page, generation, 1);
    }

    /** Like {@link #read}, but reads so many pages if it does not have this one from the call before. */
    int readAhead(int page, int generation, int wantedPages) throws IOException {
        int pagesRead = page >= firstPage && page < firstPage + pageCount ? 0 : fill(page, wantedPages);
        int stored = pages.getInt((page - firstPage) * Device.PAGE_BYTES + BlockFormat.STORED_OFFSET);
        if (stored <= 0 || stored > BlockFormat.ENTRY_HEADER_BYTES + log.maxRecordBytes()) {
            throw damaged();
        }
        blockPages = Device.pagesFor(BlockFormat.HEADER_BYTES + stored);
        if (page + blockPages > firstPage + pageCount) {
            pagesRead += fill(page, Math.max(blockPages, wantedPages));
        }
        int at = (page - firstPage) * Device.PAGE_BYTES;
        if (pages.getInt(at) != BlockFormat.checksum(pages, at, page, generation)) {
            throw damaged();
        }
        decompress(at, stored);
        return pagesRead;
    }

    void forgetPages() {
        pageCount = 0;
    }

    /** The record with this fingerprint in the block that was read last. */
    byte[] record(int fingerprint) throws IOException {
        for (int at = 0; at < entriesBytes; at += BlockFormat.entryBytes(entries, at)) {
            if (entries.getInt(at) == fingerprint) {
                byte[] record = new byte[entries.getInt(at + BlockFormat.LENGTH_OFFSET)];
                entries.get(at + BlockFormat.ENTRY_HEADER_BYTES, record);
                return record;
            }
        }
        throw new IOException("a block lacks an entry");
    }

    @Override
    public void close() {
        plain.close();
        withDictionary.close();
    }

    private int fill(int page, int count) throws IOException {
        pageCount = 0;
        if (pages.capacity() < count * Device.PAGE_BYTES) {
            pages = Device.newBuffer(Integer.highestOneBit(2 * count - 1) * Device.PAGE_BYTES);
        }
        log.device.read((long) page * Device.PAGE_BYTES, pages.slice(0, count * Device.PAGE_BYTES));
        firstPage = page;
        pageCount = count;
        return count;
    }

    private void decompress(int at, int stored) throws IOException {
        entriesBytes = pages.getInt(at + BlockFormat.RAW_OFFSET);
        if (entries.capacity() < entriesBytes) {
            entries = Device.newBuffer(Integer.highestOneBit(entriesBytes) * 2);
        }
        int codec = pages.get(at + BlockFormat.CODEC_OFFSET);
        if (codec == BlockFormat.UNCOMPRESSED) {
            entries.put(0, pages, at + BlockFormat.HEADER_BYTES, stored);
            return;
        }
        if (codec != BlockFormat.ZSTD && codec != dictionaryCodec) {
            withDictionary.loadDict(log.dictionaries.ofCodec(codec).forReading());
            dictionaryCodec = codec;
        }
        try {
            ZstdDecompressCtx zstd = codec == BlockFormat.ZSTD ? plain : withDictionary;
            if (zstd.decompressDirectByteBuffer(entries, 0, entriesBytes, pages, at + BlockFormat.HEADER_BYTES, stored)
                    != entriesBytes) {
                throw damaged();
            }
        } catch (ZstdException e) {
            throw new IOException("a block does not decompress", e);
        }
    }

    private static IOException damaged() {
        return new IOException("a block has a bad checksum");
    }
}
