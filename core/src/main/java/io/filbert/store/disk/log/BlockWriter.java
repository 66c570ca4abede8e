package io.filbert.store.disk.log;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Packs batches into blocks and appends them to a log. Confined to one thread.
 *
 * <p>A block takes as many entries as compress into one page, and the rest of the page is padding, so that reading a
 * small entry never takes two. How many that are is guessed from the blocks before.
 */
public final class BlockWriter implements AutoCloseable {
    private static final int RUN_BYTES = 256 << 10;

    /** A guess that is too high costs a second compression, and one that is too low only padding. */
    private static final double CAUTION = 0.99;

    private final Log log;
    private final ZstdCompressCtx zstd = new ZstdCompressCtx()
            .setLevel(Dictionaries.LEVEL)
            .setContentSize(false)
            .setDictID(false);
    private final double[] ratios = new double[Integer.SIZE];
    private int codec = BlockFormat.ZSTD;

    /** The entries of one size class, and how many of them are in blocks or written. */
    private final int[] chosen = new int[WriteBatch.MAX_ENTRIES];

    private int chosenCount;
    private int packedCount;
    private int writtenCount;

    private ByteBuffer raw = Device.newBuffer(BlockFormat.MAX_SHARED_BYTES);

    /** Blocks for consecutive pages, which are written together. */
    private ByteBuffer run = Device.newBuffer(RUN_BYTES);

    private int runPage;
    private int runBytes;

    public BlockWriter(Log log) {
        this.log = log;
        Arrays.fill(ratios, 1);
    }

    /**
     * Writes what there is room for, and notes the page of each such entry. Those are live until they are released,
     * also if this throws.
     */
    public void write(WriteBatch batch, boolean forCleaning) throws IOException {
        if (!forCleaning) {
            log.dictionaries.sample(batch);
        }
        Dictionaries.Trained dictionary = log.dictionaries.newest();
        if (dictionary != null && dictionary.codec() != codec) {
            codec = dictionary.codec();
            zstd.loadDict(dictionary.forWriting());
        }
        int classes = 0;
        for (int entry = 0; entry < batch.count(); entry++) {
            classes |= 1 << Log.sizeClassOf(batch.entryBytes(entry));
        }
        for (; classes != 0; classes &= classes - 1) {
            writeClass(batch, Integer.numberOfTrailingZeros(classes), forCleaning);
        }
    }

    @Override
    public void close() {
        zstd.close();
    }

    private void writeClass(WriteBatch batch, int sizeClass, boolean forCleaning) throws IOException {
        chosenCount = 0;
        packedCount = 0;
        writtenCount = 0;
        runBytes = 0;
        for (int entry = 0; entry < batch.count(); entry++) {
            if (Log.sizeClassOf(batch.entryBytes(entry)) == sizeClass) {
                chosen[chosenCount++] = entry;
            }
        }
        try {
            while (packedCount < chosenCount && addBlock(batch, sizeClass, forCleaning)) {
                if (runBytes >= RUN_BYTES / 2) {
                    flush(packedCount, forCleaning);
                }
            }
            flush(packedCount, forCleaning);
        } catch (IOException e) {
            log.errors.increment();
            throw e;
        } finally {
            for (int i = writtenCount; i < packedCount; i++) {
                log.release(batch.pages[chosen[i]]);
                batch.pages[chosen[i]] = WriteBatch.NO_PAGE;
            }
        }
    }

    /** Returns false if the log has no room for it. */
    private boolean addBlock(WriteBatch batch, int sizeClass, boolean forCleaning) throws IOException {
        int count = pack(batch, sizeClass);
        int at = runBytes;
        int rawBytes = run.getInt(at + BlockFormat.RAW_OFFSET);
        int pages = Device.pagesFor(BlockFormat.HEADER_BYTES + run.getInt(at + BlockFormat.STORED_OFFSET));
        int blockBytes = pages * Device.PAGE_BYTES;
        boolean isLast = packedCount + count == chosenCount && pages == 1;
        int weightBytes = (int) (isLast ? rawBytes / ratios[sizeClass] : blockBytes) / count;
        int page = log.reserve(sizeClass, pages, count, Math.max(1, weightBytes), forCleaning);
        if (page == WriteBatch.NO_PAGE) {
            return false;
        }
        run.putInt(at, BlockFormat.checksum(run, at, page, log.segmentOf(page).generation));
        log.rawBytes.add(forCleaning ? 0 : rawBytes);
        for (int i = 0; i < count; i++) {
            batch.pages[chosen[packedCount++]] = page;
        }
        if (at > 0 && page != runPage + at / Device.PAGE_BYTES) {
            flush(packedCount - count, forCleaning);
            run.put(0, run, at, blockBytes);
        }
        runPage = runBytes == 0 ? page : runPage;
        runBytes += blockBytes;
        return true;
    }

    /** Puts the next block at the end of the run, without its checksum, and returns the number of its entries. */
    private int pack(WriteBatch batch, int sizeClass) {
        int count = countFitting(batch, (int) Math.min(
                BlockFormat.PAGE_PAYLOAD_BYTES * Math.max(1, CAUTION * ratios[sizeClass]),
                BlockFormat.MAX_SHARED_BYTES));
        int body = runBytes + BlockFormat.HEADER_BYTES;
        while (true) {
            int rawBytes = gather(batch, count);
            int bound = (int) Zstd.compressBound(rawBytes);
            if (body + bound + Device.PAGE_BYTES > run.capacity()) {
                run = Device.newBuffer(RUN_BYTES + bound).put(0, run, 0, runBytes);
            }
            int compressed = zstd.compressDirectByteBuffer(run, body, bound, raw, 0, rawBytes);
            ratios[sizeClass] += (Math.max(1, (double) rawBytes / compressed) - ratios[sizeClass]) / 8;
            boolean savesPages = Device.pagesFor(BlockFormat.HEADER_BYTES + compressed)
                    < Device.pagesFor(BlockFormat.HEADER_BYTES + rawBytes);
            int stored = savesPages ? compressed : rawBytes;
            if (stored <= BlockFormat.PAGE_PAYLOAD_BYTES || count == 1) {
                if (!savesPages) {
                    run.put(body, raw, 0, rawBytes);
                }
                run.putInt(runBytes + BlockFormat.STORED_OFFSET, stored)
                        .putInt(runBytes + BlockFormat.RAW_OFFSET, rawBytes);
                run.put(runBytes + BlockFormat.CODEC_OFFSET, (byte) (savesPages ? codec : BlockFormat.UNCOMPRESSED));
                return count;
            }
            count = Math.max(
                    1, Math.min(count - 1, count * BlockFormat.PAGE_PAYLOAD_BYTES / Math.min(compressed, rawBytes)));
        }
    }

    private int countFitting(WriteBatch batch, int maxBytes) {
        int end = packedCount + 1;
        for (int bytes = batch.entryBytes(chosen[packedCount]); end < chosenCount; end++) {
            bytes += batch.entryBytes(chosen[end]);
            if (bytes > maxBytes || repeatsFingerprint(batch, end)) {
                break;
            }
        }
        return end - packedCount;
    }

    private boolean repeatsFingerprint(WriteBatch batch, int position) {
        int fingerprint = batch.fingerprint(chosen[position]);
        for (int i = packedCount; i < position; i++) {
            if (batch.fingerprint(chosen[i]) == fingerprint) {
                return true;
            }
        }
        return false;
    }

    private int gather(WriteBatch batch, int count) {
        int length = 0;
        for (int i = packedCount; i < packedCount + count; i++) {
            int bytes = batch.entryBytes(chosen[i]);
            if (bytes > raw.capacity()) {
                raw = Device.newBuffer(Integer.highestOneBit(bytes) * 2);
            }
            raw.put(length, batch.bytes, batch.offsets[chosen[i]], bytes);
            length += bytes;
        }
        return length;
    }

    private void flush(int entriesThen, boolean forCleaning) throws IOException {
        if (runBytes > 0) {
            log.device.write((long) runPage * Device.PAGE_BYTES, run.slice(0, runBytes));
            log.writtenBytes.add(runBytes);
            log.cleanedBytes.add(forCleaning ? runBytes : 0);
        }
        runBytes = 0;
        writtenCount = entriesThen;
    }
}
