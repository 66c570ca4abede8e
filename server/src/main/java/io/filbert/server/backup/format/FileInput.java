package io.filbert.server.backup.format;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import io.filbert.wire.Decoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** Reads a file in the {@link FileLayout}, any number of times. Its methods throw {@link BackupException}. */
public final class FileInput implements AutoCloseable {
    private static final int MAX_PARTITIONS = Short.MAX_VALUE;

    private final Path file;
    private final FileChannel channel;
    private final CRC32C checksum = new CRC32C();

    private long position;
    private int partitionCount;
    private byte[] stored = {};
    private byte[] raw = {};

    public FileInput(Path file) {
        this.file = file;
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new BackupException(file + " is not a regular file");
        }
        try {
            channel = FileChannel.open(file);
        } catch (IOException e) {
            throw BackupException.of(file, "read", e);
        }
    }

    /** Known once {@link #read} has begun. */
    public int partitionCount() {
        return partitionCount;
    }

    /** How far {@link #read} has come. */
    public long position() {
        return position;
    }

    public long size() {
        try {
            return channel.size();
        } catch (IOException e) {
            throw BackupException.of(file, "read", e);
        }
    }

    /**
     * Goes through the whole file, and shows each block once it has checked it. Deadlines are read as times of day.
     *
     * @param blocks throws {@link IllegalArgumentException} at records that make no sense
     */
    public Summary read(Consumer<RecordInput> blocks) {
        readHeader();
        while (true) {
            long start = position;
            ByteBuffer header = readChecked(FileLayout.BLOCK_HEADER_BYTES);
            int kind = header.get();
            int storedBytes = header.getInt();
            int rawBytes = header.getInt();
            long shiftMillis = header.getLong();
            try {
                ByteBuffer content = readContent(storedBytes, rawBytes);
                if (kind == FileLayout.RECORDS) {
                    blocks.accept(new RecordInput(content, shiftMillis));
                } else if (kind != FileLayout.SUMMARY) {
                    throw new IllegalArgumentException("a block of the unknown kind " + kind);
                } else if (position != size()) {
                    throw damaged(position, "more after its end");
                } else {
                    return Decoder.decode(Summary.class, content);
                }
            } catch (IllegalArgumentException | ZstdException malformed) {
                throw damaged(start, String.valueOf(malformed.getMessage()));
            }
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw BackupException.of(file, "read", e);
        }
    }

    private void readHeader() {
        position = 0;
        if (size() < Long.BYTES || readFully(new byte[Long.BYTES], Long.BYTES).getLong() != FileLayout.MAGIC) {
            throw new BackupException(file + " is not a Filbert backup");
        }
        position = 0;
        checksum.reset();
        ByteBuffer header = readChecked(FileLayout.HEADER_BYTES).position(Long.BYTES);
        int version = header.getInt();
        if (version != FileLayout.VERSION) {
            throw new BackupException(
                    file + " has version " + version + " of the backup format, and this release reads version "
                            + FileLayout.VERSION + "; restore it with a later release");
        }
        partitionCount = header.getInt();
        if (partitionCount < 1 || partitionCount > MAX_PARTITIONS) {
            throw damaged(0, partitionCount + " partitions");
        }
    }

    private ByteBuffer readContent(int storedBytes, int rawBytes) {
        if ((storedBytes | rawBytes) < 0 || Math.max(storedBytes, rawBytes) > FileLayout.MAX_BLOCK_BYTES) {
            throw new IllegalArgumentException("a block with wrong lengths");
        }
        readChecked(storedBytes);
        if (raw.length < rawBytes) {
            raw = new byte[rawBytes];
        }
        if (Zstd.decompressByteArray(raw, 0, rawBytes, stored, 0, storedBytes) != rawBytes) {
            throw new IllegalArgumentException("a block with wrong lengths");
        }
        return ByteBuffer.wrap(raw, 0, rawBytes);
    }

    /** Reads into {@link #stored}. */
    private ByteBuffer readChecked(int bytes) {
        long start = position;
        if (start + bytes > size()) {
            throw cutOff();
        }
        if (stored.length < bytes + Integer.BYTES) {
            stored = new byte[bytes + Integer.BYTES];
        }
        ByteBuffer buffer = readFully(stored, bytes + Integer.BYTES);
        checksum.update(stored, 0, bytes);
        if (buffer.getInt(bytes) != (int) checksum.getValue()) {
            throw damaged(start, "a wrong checksum");
        }
        return buffer;
    }

    private ByteBuffer readFully(byte[] array, int bytes) {
        ByteBuffer buffer = littleEndian(array).limit(bytes);
        try {
            while (buffer.hasRemaining()) {
                if (channel.read(buffer, position + buffer.position()) < 0) {
                    throw cutOff();
                }
            }
        } catch (IOException e) {
            throw BackupException.of(file, "read", e);
        }
        position += bytes;
        return buffer.flip();
    }

    private BackupException cutOff() {
        return new BackupException(file + " is cut off after " + size() + " bytes");
    }

    private BackupException damaged(long at, String finding) {
        return new BackupException(file + " is damaged: the part from byte " + at + " on has " + finding);
    }
}
