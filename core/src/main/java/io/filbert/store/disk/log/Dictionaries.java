package io.filbert.store.disk.log;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdDictCompress;
import com.github.luben.zstd.ZstdDictDecompress;
import com.github.luben.zstd.ZstdDictTrainer;
import com.github.luben.zstd.ZstdException;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The zstd dictionaries of a log, which let a small block compress nearly as well as a large one. The first is trained
 * on the first entries, and another whenever the bytes written have grown fourfold, so there are at most a dozen. Thread-safe.
 */
final class Dictionaries {
    static final int LEVEL = 1;

    private static final int DICTIONARY_BYTES = 32 << 10;
    private static final int SAMPLE_BYTES = 1 << 20;
    private static final int MAX_BYTES_PER_ENTRY = 4096;
    private static final long SECOND_TRAINING_BYTES = 256 << 20;

    /** For all but the first dictionary, one entry in so many is sampled. */
    private static final int SAMPLE_STRIDE = 32;

    record Trained(int codec, ZstdDictCompress forWriting, ZstdDictDecompress forReading) {}

    private final List<Trained> trained = new CopyOnWriteArrayList<>();

    // Guarded by this.
    private final List<byte[]> contents = new ArrayList<>();
    private @Nullable ZstdDictTrainer trainer;
    private long seenBytes;
    private long nextTrainingBytes;

    Dictionaries(boolean train) {
        // Loads the native library now, so that a member which cannot fails at its start.
        Zstd.compressBound(0);
        nextTrainingBytes = train ? 0 : Long.MAX_VALUE;
    }

    @Nullable
    Trained newest() {
        return trained.isEmpty() ? null : trained.get(trained.size() - 1);
    }

    Trained ofCodec(int codec) {
        return trained.get(codec - BlockFormat.ZSTD - 1);
    }

    /** Sees what is written. Training takes a tenth of a second. */
    synchronized void sample(WriteBatch batch) {
        seenBytes += batch.length();
        if (seenBytes < nextTrainingBytes) {
            return;
        }
        ZstdDictTrainer samples = trainer != null ? trainer : new ZstdDictTrainer(SAMPLE_BYTES, DICTIONARY_BYTES);
        trainer = samples;
        for (int entry = 0; entry < batch.count(); entry += nextTrainingBytes == 0 ? 1 : SAMPLE_STRIDE) {
            byte[] sample = new byte[Math.min(batch.entryBytes(entry), MAX_BYTES_PER_ENTRY)];
            batch.bytes.get(batch.offsets[entry], sample);
            if (!samples.addSample(sample)) {
                train(samples);
                return;
            }
        }
    }

    synchronized void save(ImageOutput out) throws IOException {
        out.writeLong(seenBytes);
        out.writeInt(contents.size());
        for (byte[] bytes : contents) {
            out.writeArray(bytes);
        }
    }

    synchronized void load(ImageInput in) throws IOException {
        seenBytes = in.readLong();
        for (int count = in.readInt(); count > 0; count--) {
            add(in.readArray());
            nextTrainingBytes = Math.max(nextTrainingBytes, bytesOfNextTraining());
        }
    }

    private long bytesOfNextTraining() {
        return Math.max(SECOND_TRAINING_BYTES, 4 * seenBytes);
    }

    private void add(byte[] bytes) {
        int codec = BlockFormat.ZSTD + 1 + trained.size();
        contents.add(bytes);
        trained.add(new Trained(codec, new ZstdDictCompress(bytes, LEVEL), new ZstdDictDecompress(bytes)));
    }

    private void train(ZstdDictTrainer samples) {
        trainer = null;
        nextTrainingBytes = bytesOfNextTraining();
        try {
            add(samples.trainSamples());
        } catch (ZstdException nothingInCommon) {
            // Blocks go on as before.
        }
    }
}
