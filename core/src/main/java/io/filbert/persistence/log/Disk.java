package io.filbert.persistence.log;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * One directory. A file's bytes and size are safe from a power cut once the file is synced, and its name once the
 * directory is. Until then any part of a change may be lost, and a sector that was being written may hold anything.
 */
public interface Disk extends Closeable {
    /** The disk has no room. A write that throws this may have been made in part. */
    final class FullException extends IOException {
        public FullException(String message) {
            super(message);
        }
    }

    /** One thread writes at a time. Others may read or sync meanwhile. */
    interface File extends Closeable {
        long size() throws IOException;

        /** Fills the buffer, unless the file ends first. */
        void read(long position, ByteBuffer target) throws IOException;

        /** Writes all that remains in the buffers. */
        void write(long position, ByteBuffer... sources) throws IOException;

        void truncate(long bytes) throws IOException;

        void sync() throws IOException;
    }

    /** The unit in which the medium is written: a power of two. */
    int sectorBytes();

    /** The names of the files, sorted. */
    List<String> list() throws IOException;

    /** Creates a file, or empties the one of that name. */
    File create(String name) throws IOException;

    File open(String name) throws IOException;

    /** Replaces any file of the new name, atomically. */
    void rename(String from, String to) throws IOException;

    /** Does nothing if there is no such file. */
    void delete(String name) throws IOException;

    void syncDirectory() throws IOException;

    /** What the file system says that it has left. */
    long usableBytes();

    /** What messages call a file, or the directory if the name is empty. */
    String pathOf(String name);
}
