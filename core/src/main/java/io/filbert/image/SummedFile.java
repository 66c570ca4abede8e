package io.filbert.image;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.filbert.memory.ImageException;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * A file that is checked as a whole before any of it is used. It is written in place, so that it can use space that was
 * reserved for it.
 *
 * <pre>
 * | "FILBERTI" | version: 4 | body's CRC32C: 4 | body's length: 8 | body | whatever was reserved |      big-endian
 * </pre>
 */
final class SummedFile {
    private static final long MAGIC = 0x46494c4245525449L;
    private static final int HEADER_BYTES = 24;
    private static final int READ_BYTES = 256 << 10;

    private SummedFile() {}

    /** The file exists. */
    static void write(Path path, int version, ImageDirectory.Body body) throws IOException {
        try (FileChannel file = FileChannel.open(path, WRITE, NOFOLLOW_LINKS)) {
            CRC32C sum = new CRC32C();
            ImageOutput out = new ImageOutput(
                    new CheckedOutputStream(Channels.newOutputStream(file.position(HEADER_BYTES)), sum));
            body.write(out);
            out.flush();
            ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES)
                    .putLong(MAGIC)
                    .putInt(version)
                    .putInt((int) sum.getValue());
            file.write(header.putLong(file.position() - HEADER_BYTES).flip(), 0);
            file.force(false);
        }
    }

    /** Returns the body. Throws {@link ImageException} if the file is damaged or of another version. */
    static ImageInput read(Path path, int version) throws IOException {
        try (FileChannel file = FileChannel.open(path, READ, NOFOLLOW_LINKS)) {
            ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
            file.read(header);
            if (header.getLong(0) == MAGIC && header.getInt(8) != version) {
                throw new ImageException(
                        path + " has the layout " + header.getInt(8) + ", and this release has " + version);
            }
            if (header.getLong(0) != MAGIC || !hasSum(file, header.getLong(16), header.getInt(12))) {
                throw new ImageException(path + " is damaged or half written");
            }
        }
        ImageInput in = new ImageInput(Files.newInputStream(path, NOFOLLOW_LINKS));
        in.skipNBytes(HEADER_BYTES);
        return in;
    }

    private static boolean hasSum(FileChannel file, long bytes, int expected) throws IOException {
        CRC32C sum = new CRC32C();
        ByteBuffer buffer = ByteBuffer.allocate(READ_BYTES);
        long left = bytes;
        while (left > 0 && file.read(buffer.clear().limit((int) Math.min(left, READ_BYTES))) > 0) {
            left -= buffer.position();
            sum.update(buffer.flip());
        }
        return left == 0 && bytes > 0 && (int) sum.getValue() == expected;
    }
}
