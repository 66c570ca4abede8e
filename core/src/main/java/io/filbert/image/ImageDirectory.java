package io.filbert.image;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.filbert.memory.HeapFiles;
import io.filbert.memory.ImageException;
import io.filbert.persistence.log.Disk;
import io.filbert.persistence.log.FileDisk;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The directory of an image, locked by this process. Thread-safe.
 *
 * <pre>
 * lock
 * *.heap          the regions of DRAM
 * manifest        exists only while the image is sealed
 * manifest.new    otherwise holds the space that the manifest will need
 * state           the member's id and votes, unless a log has them; it outlasts a crash and another layout
 * mounts          the files outside it, so that they are found after a change of the settings
 * </pre>
 */
public final class ImageDirectory implements Closeable {
    /** Writes a file's contents. */
    public interface Body {
        void write(ImageOutput out) throws IOException;
    }

    /**
     * What {@code Cluster.restore} takes, and the id under which the cluster knows this directory.
     *
     * @param logFiles the paths in the persistence directory at the stop, or none if the member ran without a log
     */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    public record Votes(UUID directoryId, byte[] bytes, List<Path> logFiles) {}

    private static final int STATE_VERSION = 1;
    private static final String MANIFEST = "manifest";
    private static final String STATE = "state";
    private static final String MOUNTS = "mounts";
    private static final String DRAFT = ".new";
    private static final int ZEROS_BYTES = 256 << 10;

    private final Path path;
    private final FileDisk disk;

    private ImageDirectory(Path path, FileDisk disk) {
        this.path = path;
        this.disk = disk;
    }

    /** Creates the directory if it is missing. Throws {@link PersistenceException} if another member has locked it. */
    public static ImageDirectory open(Path path) throws IOException {
        ImageDirectory directory =
                new ImageDirectory(path, FileDisk.open(path, "native-memory.warm-restart.directory"));
        try {
            directory.refuseStrangers();
            return directory;
        } catch (IOException e) {
            directory.close();
            throw e;
        }
    }

    public boolean isSealed() {
        return Files.exists(path.resolve(MANIFEST), NOFOLLOW_LINKS);
    }

    /** Throws {@link ImageException} if it is damaged or has another layout. */
    public ImageInput readManifest() throws IOException {
        return SummedFile.read(path.resolve(MANIFEST), Manifest.LAYOUT);
    }

    /** Ends the image's validity for good. It comes before the first write to a heap. */
    public synchronized void unseal() throws IOException {
        if (isSealed()) {
            disk.rename(MANIFEST, MANIFEST + DRAFT);
            disk.syncDirectory();
        }
    }

    /** Takes space for the manifest, as far as there is any, so that a member which fills the directory can still stop. */
    public synchronized void reserve(long bytes) throws IOException {
        try (Disk.File draft = openDraft()) {
            draft.truncate(bytes);
            for (long at = draft.size(); at < bytes; at += ZEROS_BYTES) {
                draft.write(at, ByteBuffer.allocate(ZEROS_BYTES));
            }
        } catch (Disk.FullException full) {
            // The heaps will find that too.
        }
    }

    /** The heaps are synced by now. */
    public synchronized void seal(Body manifest) throws IOException {
        openDraft().close();
        replace(MANIFEST, Manifest.LAYOUT, manifest);
    }

    /** Null if there is none. Throws {@link ImageException} if it cannot be read. */
    public @Nullable Votes loadState() throws IOException {
        if (!Files.exists(path.resolve(STATE), NOFOLLOW_LINKS)) {
            return null;
        }
        try (ImageInput in = SummedFile.read(path.resolve(STATE), STATE_VERSION)) {
            return new Votes(new UUID(in.readLong(), in.readLong()), in.readArray(), readPaths(in));
        }
    }

    public synchronized void saveState(Votes state) throws IOException {
        long missingBytes = state.bytes.length + 4L * disk.sectorBytes() - disk.usableBytes();
        if (missingBytes > 0) {
            // Without its votes the member could not go on at all.
            try (Disk.File draft = openDraft()) {
                draft.truncate(Math.max(0, draft.size() - missingBytes - ZEROS_BYTES));
            }
        }
        disk.create(STATE + DRAFT).close();
        replace(STATE, STATE_VERSION, out -> {
            out.writeLong(state.directoryId.getMostSignificantBits());
            out.writeLong(state.directoryId.getLeastSignificantBits());
            out.writeArray(state.bytes);
            writePaths(state.logFiles, out);
        });
    }

    public synchronized void deleteState() throws IOException {
        disk.delete(STATE);
    }

    /** Deletes the files that earlier runs have had on other mounts, and remembers these. */
    public synchronized void keepOnMounts(List<Path> files) throws IOException {
        List<Path> former = List.of();
        if (Files.exists(path.resolve(MOUNTS), NOFOLLOW_LINKS)) {
            try (ImageInput in = SummedFile.read(path.resolve(MOUNTS), STATE_VERSION)) {
                former = readPaths(in);
            } catch (ImageException ignored) {
                // Only space is at stake.
            }
        }
        for (Path file : former) {
            if (!files.contains(file)) {
                HeapFiles.delete(file);
            }
        }
        if (!files.equals(former)) {
            disk.create(MOUNTS + DRAFT).close();
            replace(MOUNTS, STATE_VERSION, out -> writePaths(files, out));
        }
    }

    /** Deletes the heaps that an earlier process has left, and that this one has no region for. */
    public synchronized void deleteHeapsBut(Collection<Path> used) throws IOException {
        for (String name : ownFiles()) {
            if (name.endsWith(HeapFiles.SUFFIX) && !used.contains(path.resolve(name))) {
                disk.delete(name);
            }
        }
    }

    /** Deletes all but the lock. */
    public synchronized void discard() throws IOException {
        unseal();
        keepOnMounts(List.of());
        for (String name : ownFiles()) {
            disk.delete(name);
        }
        disk.syncDirectory();
    }

    @Override
    public void close() throws IOException {
        disk.close();
    }

    /** Anybody may make a directory under /dev/shm, and its owner could swap the files in it. */
    private void refuseStrangers() throws IOException {
        Object self = Files.getAttribute(Path.of("/proc/self"), "unix:uid");
        Object owner = Files.getAttribute(path, "unix:uid");
        if (!owner.equals(self) && !owner.equals(0)) {
            throw new IOException("it belongs to another user");
        }
        for (String name : ownFiles()) {
            if (!Files.getAttribute(path.resolve(name), "unix:uid", NOFOLLOW_LINKS)
                    .equals(self)) {
                throw new IOException("its file " + name + " belongs to another user");
            }
        }
    }

    private static void writePaths(List<Path> paths, ImageOutput out) throws IOException {
        out.writeInt(paths.size());
        for (Path one : paths) {
            out.writeText(one.toString());
        }
    }

    private static List<Path> readPaths(ImageInput in) throws IOException {
        List<Path> paths = new ArrayList<>();
        for (int count = in.readInt(); count > 0; count--) {
            paths.add(Path.of(in.readText()));
        }
        return paths;
    }

    private List<String> ownFiles() throws IOException {
        List<String> names = List.of(MANIFEST, MANIFEST + DRAFT, STATE, STATE + DRAFT, MOUNTS, MOUNTS + DRAFT);
        return disk.list().stream()
                .filter(name -> names.contains(name) || name.matches("(records|indexes|dram-tier)-dram[-\\w]*\\.heap"))
                .toList();
    }

    private Disk.File openDraft() throws IOException {
        return Files.exists(path.resolve(MANIFEST + DRAFT), NOFOLLOW_LINKS)
                ? disk.open(MANIFEST + DRAFT)
                : disk.create(MANIFEST + DRAFT);
    }

    private void replace(String name, int version, Body body) throws IOException {
        SummedFile.write(path.resolve(name + DRAFT), version, body);
        disk.rename(name + DRAFT, name);
        disk.syncDirectory();
    }
}
