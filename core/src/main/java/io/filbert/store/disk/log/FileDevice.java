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
 * One file in a directory that this process has locked. What it held before is discarded, unless it is <em>kept</em>
 * from one process to the next. The lock file then has a stamp that says which run left the data. A thread that uses it must not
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
    private final boolean kept;

    private FileDevice(Path directory, FileChannel lock, boolean kept) throws IOException {
        this.directory = directory;
        this.kept = kept;
        this.lock = lock;
        Path file = directory.resolve(DATA_NAME);
        if (!kept || !Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            lock.truncate(0);
            Files.deleteIfExists(file);
            Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        }
        FileChannel unbuffered = openDirect(file);
        direct = unbuffered != null;
        data = unbuffered != null ? unbuffered : FileChannel.open(file, READ, WRITE, LinkOption.NOFOLLOW_LINKS);
    }

    public static FileDevice open(Path directory) throws IOException {
        return open(directory, false);
    }

    public static FileDevice open(Path directory, boolean kept) throws IOException {
        Path real = directory.toRealPath();
        if (!LOCKED.add(real)) {
            throw inUse();
        }
        FileChannel lock = null;
        try {
            lock = FileChannel.open(real.resolve(LOCK_NAME), CREATE, READ, WRITE, LinkOption.NOFOLLOW_LINKS);
            if (lock.tryLock() == null) {
                throw inUse();
            }
            return new FileDevice(real, lock, kept);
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

    /** 0 if it has none. */
    public long stamp() throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES);
        lock.read(bytes, 0);
        return bytes.getLong(0);
    }

    /** Syncs the data, and then the stamp. */
    public void stamp(long stamp) throws IOException {
        data.force(false);
        lock.write(ByteBuffer.allocate(Long.BYTES).putLong(0, stamp), 0);
        lock.force(false);
    }

    /** Deletes the data, unless it is kept. The lock file stays, or two members could each lock one of their own. */
    @Override
    public void close() throws IOException {
        try (lock;
                data) {
            if (!kept) {
                Files.deleteIfExists(directory.resolve(DATA_NAME));
            }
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
