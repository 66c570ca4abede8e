package io.filbert.persistence.log;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** A directory that this process has locked. A thread that uses it must not be interrupted, since that closes the file. */
public final class FileDisk implements Disk {
    private static final String LOCK_NAME = "lock";

    /** The page cache writes whole blocks of the file system, whatever the device's sectors are. */
    private static final int SECTOR_BYTES = 4096;

    /** The JDK copies arrays into native buffers of the same size, which each thread then keeps. */
    private static final int MAX_HEAP_WRITE_BYTES = 256 << 10;

    private static final FileAttribute<?> PRIVATE_FILE = permissions("rw-------");

    /** Closing any channel of a file would release the lock that another one of this process holds. */
    private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

    private final Path directory;
    private final FileChannel lock;
    private final AtomicBoolean closed = new AtomicBoolean();

    private FileDisk(Path directory, FileChannel lock) {
        this.directory = directory;
        this.lock = lock;
    }

    /**
     * Creates the directory if it is missing, and makes it private if it is empty.
     *
     * @throws PersistenceException if it cannot be used, or another member uses it
     */
    public static FileDisk open(Path directory) {
        return open(directory, "persistence.base-dir");
    }

    /** {@code key} is the setting that names it, for messages. */
    public static FileDisk open(Path directory, String key) {
        try {
            createDirectory(directory.toAbsolutePath());
            makePrivateIfEmpty(directory);
            return lock(directory.toRealPath(), key);
        } catch (IOException e) {
            throw new PersistenceException(
                    "Cannot use the data directory " + directory + " (" + e + "). Set " + key
                            + " to a directory that this user may write to.",
                    e);
        }
    }

    private static void createDirectory(Path directory) throws IOException {
        Path parent = directory.getParent();
        if (parent != null && !Files.isDirectory(directory)) {
            createDirectory(parent);
            Files.createDirectories(directory, permissions("rwx------"));
            sync(parent);
        }
    }

    /** One with other files may be shared on purpose, and the member's own files are private anyway. */
    private static void makePrivateIfEmpty(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            if (files.anyMatch(file -> !file.endsWith("lost+found"))) {
                return;
            }
        }
        try {
            // Root may change any directory, but must not lock out the owner of a volume.
            if (Files.getOwner(directory).equals(Files.getOwner(Path.of("/proc/self")))) {
                Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
            }
        } catch (FileSystemException ignored) {
            // This file system has fixed permissions.
        }
    }

    private static FileDisk lock(Path directory, String key) throws IOException {
        if (!LOCKED.add(directory)) {
            throw inUse(directory, key);
        }
        FileChannel lock = null;
        try {
            lock = FileChannel.open(
                    directory.resolve(LOCK_NAME), Set.of(CREATE, WRITE, LinkOption.NOFOLLOW_LINKS), PRIVATE_FILE);
            if (lock.tryLock() == null) {
                throw inUse(directory, key);
            }
            return new FileDisk(directory, lock);
        } catch (IOException | PersistenceException e) {
            if (lock != null) {
                lock.close();
            }
            LOCKED.remove(directory);
            throw e;
        }
    }

    @Override
    public int sectorBytes() {
        return SECTOR_BYTES;
    }

    @Override
    public List<String> list() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    @Override
    public File create(String name) throws IOException {
        try {
            return new OpenFile(FileChannel.open(
                    directory.resolve(name),
                    Set.of(CREATE, TRUNCATE_EXISTING, READ, WRITE, LinkOption.NOFOLLOW_LINKS),
                    PRIVATE_FILE));
        } catch (IOException e) {
            throw classify(e);
        }
    }

    @Override
    public File open(String name) throws IOException {
        return new OpenFile(FileChannel.open(directory.resolve(name), READ, WRITE, LinkOption.NOFOLLOW_LINKS));
    }

    @Override
    public void rename(String from, String to) throws IOException {
        try {
            Files.move(directory.resolve(from), directory.resolve(to), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw classify(e);
        }
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(directory.resolve(name));
    }

    @Override
    public void syncDirectory() throws IOException {
        sync(directory);
    }

    @Override
    public long usableBytes() {
        return directory.toFile().getUsableSpace();
    }

    @Override
    public String pathOf(String name) {
        return directory.resolve(name).toString();
    }

    /** The lock file stays, or two members could each lock one of their own. */
    @Override
    public void close() throws IOException {
        if (closed.compareAndSet(false, true)) {
            try {
                lock.close();
            } finally {
                LOCKED.remove(directory);
            }
        }
    }

    /** Java hides the error's number, and its text follows the locale, so the file system is asked as well. */
    private IOException classify(IOException e) {
        String text = String.valueOf(e.getMessage());
        boolean full = text.contains("No space left")
                || text.contains("quota exceeded")
                || (usableBytes() < 16 * SECTOR_BYTES && directory.toFile().getTotalSpace() > 0);
        return full ? new FullException(directory + ": " + text) : e;
    }

    private static void sync(Path directory) throws IOException {
        try (FileChannel channel = FileChannel.open(directory, READ)) {
            channel.force(true);
        }
    }

    private static FileAttribute<?> permissions(String text) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(text));
    }

    private static PersistenceException inUse(Path directory, String key) {
        return new PersistenceException("The data directory " + directory
                + " is locked by another member. Stop that member, or give each its own " + key + ".");
    }

    private final class OpenFile implements File {
        private final FileChannel channel;

        OpenFile(FileChannel channel) {
            this.channel = channel;
        }

        @Override
        public long size() throws IOException {
            return channel.size();
        }

        @Override
        public void read(long position, ByteBuffer target) throws IOException {
            for (long at = position; target.hasRemaining(); ) {
                int bytes = channel.read(target, at);
                if (bytes < 0) {
                    return;
                }
                at += bytes;
            }
        }

        @Override
        public void write(long position, ByteBuffer... sources) throws IOException {
            long left = 0;
            long heapBytes = 0;
            for (ByteBuffer source : sources) {
                left += source.remaining();
                heapBytes += source.isDirect() ? 0 : source.remaining();
            }
            try {
                channel.position(position);
                if (heapBytes > MAX_HEAP_WRITE_BYTES) {
                    writeInPieces(sources);
                    return;
                }
                while (left > 0) {
                    left -= channel.write(sources);
                }
            } catch (IOException e) {
                throw classify(e);
            }
        }

        private void writeInPieces(ByteBuffer[] sources) throws IOException {
            for (ByteBuffer source : sources) {
                while (source.hasRemaining()) {
                    int bytes = channel.write(
                            source.slice(source.position(), Math.min(source.remaining(), MAX_HEAP_WRITE_BYTES)));
                    source.position(source.position() + bytes);
                }
            }
        }

        @Override
        public void truncate(long bytes) throws IOException {
            channel.truncate(bytes);
        }

        /** This is fdatasync, which covers the size but spares the times. */
        @Override
        public void sync() throws IOException {
            channel.force(false);
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
