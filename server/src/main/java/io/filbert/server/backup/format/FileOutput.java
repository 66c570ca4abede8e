package io.filbert.server.backup.format;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;
import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.Zstd;
import io.filbert.wire.Encoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.zip.CRC32C;

/**
 * Writes a file in the {@link FileLayout}. It has another name until it is whole and synced, and is deleted if it is closed
 * or the process is ended before that. Its methods throw {@link BackupException}.
 */
public final class FileOutput implements AutoCloseable {
    /** The members' write rate is what it has to keep up with, so speed counts for more than size. */
    private static final int LEVEL = 1;

    private final Path target;
    private final boolean overwrites;
    private final Path part;
    private final FileChannel channel;
    private final CRC32C checksum = new CRC32C();
    private final Thread cleanUp = new Thread(this::deletePart);

    /** Compresses and writes one block while the next is fetched. */
    private final ExecutorService writer = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "filbert-backup-writer");
        thread.setDaemon(true);
        return thread;
    });

    private CompletableFuture<?> written = CompletableFuture.completedFuture(null);
    private byte[] compressed = {};

    public FileOutput(Path target, boolean overwrites, int partitionCount) {
        this.target = target;
        this.overwrites = overwrites;
        checkTarget();
        try {
            part = Files.createTempFile(
                    directory(),
                    target.getFileName() + ".",
                    ".part",
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            channel = FileChannel.open(part, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw BackupException.of(target, "write", e);
        }
        Runtime.getRuntime().addShutdownHook(cleanUp);
        submit(() -> writeChecked(littleEndian(new byte[FileLayout.HEADER_BYTES])
                .putLong(FileLayout.MAGIC)
                .putInt(FileLayout.VERSION)
                .putInt(partitionCount)
                .flip()));
    }

    /** Takes a buffer that wraps an array, whose bytes must not change afterwards. */
    public void add(ByteBuffer records, long shiftMillis) {
        if (records.hasRemaining()) {
            submit(() -> writeBlock(FileLayout.RECORDS, records, shiftMillis));
        }
    }

    /** Gives the file its name, and returns its size. */
    public long finish(Summary summary) {
        submit(() -> writeBlock(FileLayout.SUMMARY, ByteBuffer.wrap(Encoder.encode(Summary.class, summary)), 0));
        awaitWritten();
        try {
            channel.force(true);
            checkTarget();
            Files.move(part, target, StandardCopyOption.ATOMIC_MOVE);
            try (FileChannel directory = FileChannel.open(directory())) {
                directory.force(true);
            }
            return channel.size();
        } catch (IOException e) {
            throw BackupException.of(target, "write", e);
        }
    }

    @Override
    public void close() {
        writer.shutdown();
        deletePart();
        try {
            channel.close();
            Runtime.getRuntime().removeShutdownHook(cleanUp);
        } catch (IOException | IllegalStateException unimportant) {
            // The file is synced or gone, and the process may be ending already.
        }
    }

    private void checkTarget() {
        if (Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
            if (!Files.isRegularFile(target, LinkOption.NOFOLLOW_LINKS)) {
                throw new BackupException(target + " is not a regular file");
            }
            if (!overwrites) {
                throw new BackupException(target + " exists; choose another name, or add --overwrite");
            }
        }
    }

    private Path directory() {
        return requireNonNull(target.toAbsolutePath().getParent());
    }

    private void deletePart() {
        try {
            Files.deleteIfExists(part);
        } catch (IOException left) {
            // Its name says what it is.
        }
    }

    private void submit(Runnable task) {
        awaitWritten();
        written = CompletableFuture.runAsync(task, writer);
    }

    private void awaitWritten() {
        try {
            written.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof BackupException failure ? failure : e;
        }
    }

    private void writeBlock(int kind, ByteBuffer raw, long shiftMillis) {
        int bound = (int) Zstd.compressBound(raw.remaining());
        if (compressed.length < bound) {
            compressed = new byte[bound];
        }
        int stored = (int) Zstd.compressByteArray(
                compressed, 0, bound, raw.array(), raw.arrayOffset() + raw.position(), raw.remaining(), LEVEL);
        writeChecked(littleEndian(new byte[FileLayout.BLOCK_HEADER_BYTES])
                .put((byte) kind)
                .putInt(stored)
                .putInt(raw.remaining())
                .putLong(shiftMillis)
                .flip());
        writeChecked(ByteBuffer.wrap(compressed, 0, stored));
    }

    private void writeChecked(ByteBuffer bytes) {
        checksum.update(bytes.duplicate());
        ByteBuffer sum = littleEndian(new byte[Integer.BYTES]).putInt(0, (int) checksum.getValue());
        try {
            while (sum.hasRemaining()) {
                channel.write(new ByteBuffer[] {bytes, sum});
            }
        } catch (IOException e) {
            throw BackupException.of(target, "write", e);
        }
    }
}
