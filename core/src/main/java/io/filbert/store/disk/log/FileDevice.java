package io.filbert.store.disk.log;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.sun.nio.file.ExtendedOpenOption;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One file in a directory that this process has locked. What it held before is discarded. A thread that uses it must not
 * be interrupted, since that closes the file.
 */
public final class FileDevice implements Device, Closeable {
    public static final String LOCK_NAME = "filbert-tier.lock";
    public static final String DATA_NAME = "filbert-tier.data";

    /** Closing any channel of a file would release the lock that another one of this process holds. */
    private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

    private final Path directory;
    private final FileChannel lock;
    private final FileChannel data;
    private final boolean direct;

    private FileDevice(Path directory, FileChannel lock) throws IOException {
        this.directory = directory;
        this.lock = lock;
        Path file = directory.resolve(DATA_NAME);
        Files.deleteIfExists(file);
        Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        FileChannel unbuffered = openDirect(file);
        direct = unbuffered != null;
        data = unbuffered != null ? unbuffered : FileChannel.open(file, READ, WRITE, LinkOption.NOFOLLOW_LINKS);
    }

    public static FileDevice open(Path directory) throws IOException {
        Path real = directory.toRealPath();
        if (!LOCKED.add(real)) {
            throw inUse();
        }
        FileChannel lock = null;
        try {
            lock = FileChannel.open(real.resolve(LOCK_NAME), CREATE, WRITE, LinkOption.NOFOLLOW_LINKS);
            if (lock.tryLock() == null) {
                throw inUse();
            }
            return new FileDevice(real, lock);
        } catch (IOException e) {
            if (lock != null) {
                lock.close();
            }
            LOCKED.remove(real);
            throw e;
        }
    }

    /** Whether it bypasses the page cache. */
    public boolean isDirect() {
        return direct;
    }

    @Override
    public void read(long position, ByteBuffer target) throws IOException {
        for (long at = position; target.hasRemaining(); ) {
            int bytes = data.read(target, at);
            if (bytes <= 0) {
                throw new EOFException("the file ends early");
            }
            at += bytes;
        }
    }

    @Override
    public void write(long position, ByteBuffer source) throws IOException {
        for (long at = position; source.hasRemaining(); ) {
            at += data.write(source, at);
        }
    }

    @Override
    public void truncate(long bytes) throws IOException {
        data.truncate(bytes);
    }

    /** Deletes the data. The lock file stays, or two members could each lock one of their own. */
    @Override
    public void close() throws IOException {
        try (lock;
                data) {
            Files.deleteIfExists(directory.resolve(DATA_NAME));
        } finally {
            LOCKED.remove(directory);
        }
    }

    private static @Nullable FileChannel openDirect(Path file) {
        try {
            return PAGE_BYTES % Files.getFileStore(file).getBlockSize() == 0
                    ? FileChannel.open(file, READ, WRITE, LinkOption.NOFOLLOW_LINKS, ExtendedOpenOption.DIRECT)
                    : null;
        } catch (IOException | UnsupportedOperationException noDirectIo) {
            return null;
        }
    }

    private static IOException inUse() {
        return new IOException("another member is using it");
    }
}
