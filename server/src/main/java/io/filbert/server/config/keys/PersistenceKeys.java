package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Keys.noEffect;
import static io.filbert.server.config.keys.Keys.shorthand;
import static io.filbert.server.config.keys.Keys.unsupported;
import static io.filbert.server.config.keys.Values.integer;
import static io.filbert.server.config.keys.Values.oneOf;
import static java.util.Objects.requireNonNull;

import io.filbert.server.config.PersistenceConfig;
import io.filbert.server.config.PersistenceConfig.RecoveryPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The keys of {@code persistence}, and of {@code hot-restart-persistence}, which is its older spelling. */
public final class PersistenceKeys {
    private static final int DEFAULT_VALIDATION_SECONDS = 120;
    private static final Set<String> IN_MEMORY = Set.of("tmpfs", "ramfs");

    private final Section current = new Section("persistence", "persistence");
    private final Section old = new Section("hot-restart-persistence", "hot-restart");

    PersistenceKeys() {}

    /** The section under each of its names. */
    public List<ConfigKey<?>> sections() {
        return List.of(current.section(), old.section());
    }

    boolean isOn(Block root) {
        return inUse(root).isOn(root);
    }

    /** Returns null if it is off. */
    @Nullable
    PersistenceConfig read(Block root) {
        if (current.isOn(root) && old.isOn(root)) {
            root.problems.warn(old.place(root), "has no effect, as 'persistence' is on too");
        }
        return isOn(root) ? inUse(root).read(root) : null;
    }

    /** Asks whether this machine can provide the directory. Another member's lock shows only at the start. */
    public void check(@Nullable PersistenceConfig config, Block root) {
        if (config == null) {
            return;
        }
        Section section = inUse(root);
        Problems.Place place = root.has(section.baseDir) ? root.placeOf(section.baseDir) : section.place(root);
        if (Directories.canBeMade(config.baseDir(), "base-dir", place, root.problems)
                && isInMemory(Directories.nearestExisting(config.baseDir()))) {
            root.problems.warn(place, config.baseDir() + " is in memory, so its data does not survive a reboot");
        }
    }

    void write(@Nullable PersistenceConfig config, ConfigWriter out) {
        out.put(current.enabled, config != null);
        if (config != null) {
            out.put(current.baseDir, config.baseDir());
            out.put(current.rebalanceDelay, config.rebalanceDelay().toSeconds());
            out.put(current.policy, config.recoveryPolicy());
            if (config.acceptsPartialRecovery()) {
                out.put(current.validationTimeout, config.validationTimeout().toSeconds());
            }
        }
    }

    private Section inUse(Block root) {
        return current.isOn(root) ? current : old;
    }

    private static boolean isInMemory(Path directory) {
        try {
            return IN_MEMORY.contains(Files.getFileStore(directory).type());
        } catch (IOException unknownMount) {
            return false;
        }
    }

    private static final class Section {
        final String name;
        final Path defaultDirectory;
        final ConfigKey<Boolean> enabled;
        final ConfigKey<Path> baseDir;
        final ConfigKey<Integer> rebalanceDelay;
        final ConfigKey<RecoveryPolicy> policy;
        final ConfigKey<Integer> validationTimeout;
        final ConfigKey<Boolean> removesStaleData;

        // spotless:off
        Section(String name, String defaultDirectory) {
            this.name = name;
            this.defaultDirectory = Path.of(defaultDirectory).toAbsolutePath();
            String path = name + "/";
            enabled = shorthand(path + "enabled", Values::flag);
            baseDir = key(path + "base-dir", Values::path);
            rebalanceDelay = key(path + "rebalance-delay-seconds", integer(0, Integer.MAX_VALUE));
            policy = key(path + "cluster-data-recovery-policy", oneOf(List.of(RecoveryPolicy.values())));
            validationTimeout = key(path + "validation-timeout-seconds", integer(1, Integer.MAX_VALUE));
            removesStaleData = key(path + "auto-remove-stale-data", Values::flag);

            noEffect(path, "parallelism", "a member has one log, and chooses how many threads read it");
            noEffect(path, "data-load-timeout-seconds", "a member reads its data for as long as that takes");
            noEffect(path, "backup-dir", "take backups with filbert backup");
            unsupported(path, "encryption-at-rest", "put base-dir on an encrypted volume, and remove this key");
        }
        // spotless:on

        ConfigKey<?> section() {
            return requireNonNull(Keys.ROOT.child(name));
        }

        boolean isOn(Block root) {
            return root.get(enabled, root.firstPlaceUnder(name + "/") != null);
        }

        Problems.Place place(Block root) {
            return requireNonNull(root.firstPlaceUnder(name + "/"));
        }

        PersistenceConfig read(Block root) {
            int timeoutSeconds = root.get(validationTimeout, DEFAULT_VALIDATION_SECONDS);
            PersistenceConfig config = new PersistenceConfig(
                    root.get(baseDir, defaultDirectory),
                    Duration.ofSeconds(root.get(rebalanceDelay, 0)),
                    root.get(policy, RecoveryPolicy.FULL_RECOVERY_ONLY),
                    Duration.ofSeconds(timeoutSeconds));
            if (!config.acceptsPartialRecovery() && timeoutSeconds != DEFAULT_VALIDATION_SECONDS) {
                root.warn(validationTimeout, "has no effect: under FULL_RECOVERY_ONLY the cluster waits without limit");
            }
            if (root.has(removesStaleData)) {
                root.warn(
                        removesStaleData,
                        "has no effect: a member that returns is brought up to date, and a directory that it cannot"
                                + " use is refused, never deleted");
            }
            return config;
        }
    }
}
