package io.filbert.server.tier;

import io.filbert.memory.Priority;
import io.filbert.server.StartupException;
import io.filbert.server.config.DiskTierConfig;
import io.filbert.server.thread.Daemons;
import io.filbert.store.disk.DiskTier;
import io.filbert.store.disk.log.FileDevice;
import io.filbert.store.disk.log.Log;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A member's disk tier, with its file and the threads that read it. */
public record OpenDisk(DiskTier tier, FileDevice device, ExecutorService readers) implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OpenDisk.class);

    /** Each blocks on one read, so this is the device's queue depth. */
    private static final int MIN_READERS = 16;

    private static final int READERS_PER_WORKER = 4;

    /** Makes the log on a file. */
    public interface LogOpener {
        Log open(FileDevice device) throws IOException;
    }

    /** Throws {@link StartupException} if the directory cannot be used. */
    public static OpenDisk open(DiskTierConfig config, int workerCount) {
        DiskTier.Settings settings = config.settings();
        return open(
                config, workerCount, false, device -> new Log(device, settings.capacityBytes(), settings.dictionary()));
    }

    /** {@code kept} is as for a {@link FileDevice}. */
    public static OpenDisk open(DiskTierConfig config, int workerCount, boolean kept, LogOpener logs) {
        FileDevice device;
        try {
            device = FileDevice.open(config.directory(), kept);
        } catch (IOException e) {
            throw refusal(
                    config.directory(), "cannot be used: " + (e.getClass() == IOException.class ? e.getMessage() : e));
        }
        ExecutorService readers = Executors.newFixedThreadPool(
                Math.max(MIN_READERS, READERS_PER_WORKER * workerCount), OpenDisk::newReader);
        try {
            long startNanos = System.nanoTime();
            DiskTier tier = new DiskTier(
                    logs.open(device),
                    config.settings(),
                    readers,
                    () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos));
            return new OpenDisk(tier, device, readers);
        } catch (IOException | RuntimeException e) {
            close(device);
            throw e instanceof RuntimeException unfit ? unfit : refusal(config.directory(), "cannot be read: " + e);
        } catch (LinkageError noZstd) {
            close(device);
            throw new StartupException(
                    noZstd.getCause() instanceof ClassNotFoundException
                            ? "The disk tier needs com.github.luben:zstd-jni on the class path"
                            : "The disk tier cannot load zstd's native library: " + noZstd.getMessage());
        }
    }

    @Override
    public void close() {
        if (Daemons.awaitEnd(readers, Duration.ofSeconds(10))) {
            tier.close();
        }
        close(device);
    }

    /** A reader gives way to the workers, so that a hit in memory does not wait while a block is decompressed. */
    private static Thread newReader(Runnable work) {
        return new Daemons("filbert-disk").newThread(() -> {
            Priority.giveWay();
            work.run();
        });
    }

    private static void close(FileDevice device) {
        try {
            device.close();
        } catch (IOException e) {
            LOG.warn("The disk tier's file could not be removed: {}", e.toString());
        }
    }

    private static StartupException refusal(Path directory, String why) {
        return new StartupException("native-memory.disk-tier.directory " + directory + " " + why);
    }
}
