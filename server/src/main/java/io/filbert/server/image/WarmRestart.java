package io.filbert.server.image;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.filbert.cluster.Cluster;
import io.filbert.cluster.port.ReplicaMark;
import io.filbert.cluster.port.Restored;
import io.filbert.cluster.port.Storage;
import io.filbert.failure.Fatal;
import io.filbert.image.ImageDirectory;
import io.filbert.image.ImageDirectory.Votes;
import io.filbert.image.ImageStorage;
import io.filbert.image.Manifest;
import io.filbert.memory.ImageException;
import io.filbert.object.ObjectRefusedException;
import io.filbert.object.ObjectStore;
import io.filbert.object.ObjectsImage;
import io.filbert.object.StoredObject;
import io.filbert.persistence.LogEnd;
import io.filbert.server.StartupException;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.Sizes;
import io.filbert.server.config.WarmRestartConfig;
import io.filbert.server.persistence.Persistence;
import io.filbert.server.thread.Daemons;
import io.filbert.store.Geometry;
import io.filbert.store.image.ImageInput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a member whose memory lies in an image. It goes through {@link #open}, {@link #follow}, {@link #restore},
 * {@link #joined}, {@link #seal} and {@link #close}, of which a start that fails skips some.
 *
 * <p>Nothing in a sealed image changes until it has been attached, or until the log or the peers are known to take its
 * place. So a start that is refused loses nothing. Up to then any step may throw {@link ImageException}, and the member
 * then starts over without the image.
 */
public final class WarmRestart implements AutoCloseable {
    private interface Write {
        void run() throws IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(WarmRestart.class);

    private final Path path;
    private final MemberConfig config;
    private final ImageDirectory directory;
    private final ImageHeaps heaps;

    // Both null unless an image is being attached.
    private final @Nullable Manifest manifest;
    private final @Nullable ImageInput body;

    /** Why the image is not attached, if the directory has one. */
    private final String unfit;

    private final @Nullable Votes state;
    private final UUID directoryId;
    private final ImageStorage storage;
    private @Nullable Persistence persistence;
    private @Nullable ObjectStore objects;
    private volatile boolean unsealed;
    private volatile boolean discarding;
    private volatile String objection = "";

    private WarmRestart(
            MemberConfig config, Path path, ImageDirectory directory, @Nullable ImageInput body, @Nullable String unfit)
            throws IOException {
        this.config = config;
        this.path = path;
        this.directory = directory;
        this.body = body;
        this.unfit = unfit != null ? unfit : "its member did not stop cleanly";
        manifest = body == null ? null : Manifest.read(body);
        int partitionCount = config.cluster().partitionCount();
        if (manifest != null && manifest.marks().size() != partitionCount) {
            throw refusal("it has " + manifest.marks().size() + " partitions, and this member has " + partitionCount);
        }
        heaps = new ImageHeaps(config.memory(), path, manifest);
        state = loadState();
        if (manifest != null && state == null) {
            throw refusal("its file 'state' is missing");
        }
        if (state != null && config.persistence() == null && hasGrown(state.logFiles())) {
            throw refusal("its member has since run with the log in "
                    + state.logFiles().get(0).getParent() + ". To use that log, turn persistence on");
        }
        directoryId = state == null ? UUID.randomUUID() : state.directoryId();
        // Without its image, a member is one whose whole log is damaged.
        ReplicaMark lost = state == null ? ReplicaMark.NONE : new ReplicaMark(0, ReplicaMark.SUSPECT, -1);
        storage = new ImageStorage(
                path.toString(),
                manifest == null ? Collections.nCopies(partitionCount, lost) : manifest.marks(),
                this::saveState,
                this::unsealOrStop);
    }

    /**
     * Locks the directory.
     *
     * @param unfit why an earlier try has found that the image cannot be attached, if one has
     */
    public static WarmRestart open(MemberConfig config, @Nullable String unfit) {
        Path path = requireNonNull(config.memory().warmRestart()).directory();
        ImageDirectory directory = null;
        ImageInput body = null;
        try {
            directory = ImageDirectory.open(path);
            body = unfit == null && directory.isSealed() ? directory.readManifest() : null;
            return new WarmRestart(config, path.toRealPath(), directory, body, unfit);
        } catch (IOException | RuntimeException e) {
            closeAll(body, directory);
            throw e instanceof RuntimeException refusal ? refusal : unusable(path, e);
        }
    }

    /** Deletes a stopped member's image, with its files on mounts and in the disk tier. */
    public static void discard(MemberConfig config) {
        Path path = requireNonNull(config.memory().warmRestart()).directory();
        try (ImageDirectory directory = ImageDirectory.open(path)) {
            directory.discard();
            new ImageHeaps(config.memory(), path.toRealPath(), null).deleteFiles();
        } catch (IOException e) {
            throw unusable(path, e);
        }
    }

    public Path directory() {
        return path;
    }

    public ImageHeaps heaps() {
        return heaps;
    }

    /** These two stand in for the log's. */
    public UUID directoryId() {
        return directoryId;
    }

    public Storage storage() {
        return storage;
    }

    /** Where the member's steady clock begins. The downtime counts, and is never negative. */
    public long startMillis() {
        long timeOfDay = System.currentTimeMillis();
        return manifest == null
                ? timeOfDay
                : manifest.steadyMillis() + Math.max(0, timeOfDay - manifest.timeOfDayMillis());
    }

    /** Decides between the image and the log, which either may have run without the other. */
    public void follow(Persistence log) {
        persistence = log;
        boolean hasLog = log.loadState() != null;
        LogEnd end = manifest == null ? null : manifest.log();
        if (hasLog
                && state != null
                && (state.logFiles().isEmpty() || !state.directoryId().equals(log.directoryId()))) {
            throw refusal("it was not made with the log in " + log.directory()
                    + ". To keep the image instead, move that log away");
        }
        if (hasLog && manifest != null && (end == null || !log.endsAt(end))) {
            throw new ImageException("the log has changed since");
        }
        if (!hasLog && manifest == null && state != null) {
            throw refusal(unfit + ", and the log in " + log.directory() + " is new");
        }
    }

    /**
     * Attaches the image, if it is fit.
     *
     * @param restoreCluster gives the cluster its state, and so the objects their settings
     * @param requireRoom throws an exception if what has been attached does not fit the capacities
     */
    public void restore(ObjectStore memberObjects, Consumer<byte @Nullable []> restoreCluster, Runnable requireRoom) {
        long startNanos = System.nanoTime();
        byte[] ofLog = persistence == null ? null : persistence.loadState();
        byte[] clusterState = ofLog != null || state == null ? ofLog : state.bytes();
        try {
            if (body != null) {
                ObjectsImage image = new ObjectsImage(memberObjects, body);
                restoreCluster.accept(clusterState);
                image.load();
                requireRoom.run();
                objects = memberObjects;
                unseal();
                image.resume();
                LOG.info(
                        "Attached {} entries in {} in {} ms",
                        entries(memberObjects),
                        path,
                        NANOSECONDS.toMillis(System.nanoTime() - startNanos));
            } else {
                restoreCluster.accept(clusterState);
                if (directory.isSealed() || state != null) {
                    LOG.warn("Not using the image in {}, since {}", path, unfit);
                }
                objects = memberObjects;
                if (persistence != null || state == null) {
                    unseal();
                }
            }
        } catch (ObjectRefusedException refused) {
            throw new ImageException("it has an object that this member refuses: " + refused.getMessage());
        } catch (IOException e) {
            throw unusable(path, e);
        }
    }

    /** What the member has for its cluster, or null if the log has to be replayed. */
    public @Nullable Restored resume(Cluster cluster, boolean acceptsDamage, BooleanSupplier abandoned) {
        if (manifest == null) {
            return persistence != null
                    ? null
                    : new Restored(
                            storage.marks(),
                            Restored.From.CRASH,
                            "the image in " + path + " cannot be used, since " + unfit,
                            acceptsDamage);
        }
        if (persistence != null) {
            persistence.resume(cluster, requireNonNull(state).bytes(), manifest.marks(), manifest.log(), abandoned);
            writeOrStop(directory::deleteState);
        }
        return new Restored(manifest.marks(), Restored.From.IMAGE, null, false);
    }

    /** Whether writing to the heaps' free pages can do no harm yet. */
    public boolean mayTouch() {
        return manifest != null || !directory.isSealed();
    }

    /** Frees what earlier runs have left. */
    public void joined() {
        try {
            unseal();
            if (persistence != null) {
                directory.deleteState();
            }
            directory.deleteHeapsBut(heaps.trim());
            directory.keepOnMounts(heaps.filesOnMounts());
        } catch (IOException e) {
            throw unusable(path, e);
        }
        long missingBytes = config.memory().dramBytes()
                - heaps.dramFileBytes()
                - path.toFile().getUsableSpace();
        if (missingBytes > 0 && path.toFile().getTotalSpace() > 0) {
            LOG.warn(
                    "The file system of {} lacks {} for this member's capacity, so writes will be refused early",
                    path,
                    Sizes.rounded(missingBytes));
        }
    }

    /** Says that the member has handed all over and will not return. */
    public void discardAtStop() {
        discarding = true;
    }

    /** Says why the store must not be sealed. */
    public void forbidSeal(String why) {
        objection = why;
    }

    /** Makes the image valid again, unless the member never got so far. Nothing uses the store or the log any more. */
    public void seal(Geometry geometry) {
        if (objects == null || !unsealed || discarding) {
            return;
        }
        try {
            if (!objection.isEmpty()) {
                warnOfNoImage(objection);
            } else if (persistence == null) {
                seal(objects, geometry, storage.marks(), null);
            } else if (!persistence.hasStarted() && manifest != null) {
                seal(objects, geometry, manifest.marks(), manifest.log());
            } else {
                Persistence.CleanStop stop = persistence.cleanStop();
                if (stop == null) {
                    warnOfNoImage("the log has not stopped cleanly");
                } else if (stop.state() != null) {
                    // The next run may have no persistence.
                    directory.saveState(
                            new Votes(stop.end().directoryId(), stop.state(), filesIn(persistence.directory())));
                    seal(objects, geometry, stop.marks(), stop.end());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("The image in " + path + " could not be sealed", e);
        }
    }

    private void seal(ObjectStore stored, Geometry geometry, List<ReplicaMark> marks, @Nullable LogEnd end)
            throws IOException {
        if (directory.loadState() == null || marks.stream().anyMatch(mark -> mark.position() == ReplicaMark.SUSPECT)) {
            return;
        }
        ObjectsImage.settle(stored);
        long stamp = new SecureRandom().nextLong() | 1;
        Manifest head = new Manifest(
                geometry,
                heaps.sealHeaps(stamp),
                heaps.sealDisk(stamp),
                stored.nowMillis(),
                System.currentTimeMillis(),
                marks,
                end);
        directory.seal(out -> {
            head.write(out);
            ObjectsImage.save(stored, out);
        });
        LOG.info("Kept {} entries in {} for the next start", entries(stored), path);
    }

    /** The heaps are closed by now. */
    @Override
    public void close() {
        closeAll(body, directory);
        if (discarding) {
            discard(config);
        }
    }

    private @Nullable Votes loadState() throws IOException {
        try {
            return directory.loadState();
        } catch (ImageException damaged) {
            if (config.persistence() == null) {
                throw refusal(String.valueOf(damaged.getMessage()));
            }
            return null;
        }
    }

    private void saveState(byte[] bytes) {
        writeOrStop(() -> directory.saveState(new Votes(directoryId, bytes, List.of())));
    }

    /** It writes from a thread of its own, since a stop interrupts the control thread, which would close the file. */
    private void writeOrStop(Write write) {
        CompletableFuture.runAsync(
                        () -> {
                            try {
                                write.run();
                            } catch (IOException e) {
                                LOG.error(
                                        "The member stops, since it can no longer write to {}: {}", path, e.toString());
                                throw Fatal.stop(e);
                            }
                        },
                        new Daemons("filbert-image")::start)
                .join();
    }

    private void warnOfNoImage(String why) {
        LOG.warn("No image is kept in {}, since {}", path, why);
    }

    /** Each run of a log begins a file of its own. */
    private static boolean hasGrown(List<Path> logFiles) throws IOException {
        Path logDirectory = logFiles.isEmpty() ? null : logFiles.get(0).getParent();
        return logDirectory != null
                && Files.isDirectory(logDirectory)
                && !Set.copyOf(logFiles).containsAll(filesIn(logDirectory));
    }

    private static List<Path> filesIn(Path parent) throws IOException {
        try (Stream<Path> files = Files.list(parent)) {
            return files.toList();
        }
    }

    private synchronized void unseal() throws IOException {
        if (!unsealed) {
            directory.unseal();
            unsealed = true;
            heaps.unseal();
            directory.reserve(WarmRestartConfig.manifestBytes(config.memory().dramBytes()));
        }
    }

    private void unsealOrStop() {
        if (!unsealed) {
            writeOrStop(this::unseal);
        }
    }

    private static long entries(ObjectStore objects) {
        return objects.all().stream().mapToLong(StoredObject::entries).sum();
    }

    private StartupException refusal(String why) {
        return new StartupException("The image in " + path + " cannot be used, since " + why
                + ". To start without it, run 'filbert discard-image'.");
    }

    private static StartupException unusable(Path path, Exception cause) {
        return new StartupException("native-memory.warm-restart.directory " + path + " cannot be used: "
                + (cause.getClass() == IOException.class ? cause.getMessage() : cause));
    }

    private static void closeAll(@Nullable ImageInput body, @Nullable ImageDirectory directory) {
        try (directory;
                body) {
            // Closing is all there is to do.
        } catch (IOException e) {
            LOG.warn("A file of the image could not be closed: {}", e.toString());
        }
    }
}
