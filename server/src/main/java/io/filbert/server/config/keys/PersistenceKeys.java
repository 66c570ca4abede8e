package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Keys.noEffect;
import static io.filbert.server.config.keys.Keys.unsupported;
import static io.filbert.server.config.keys.Values.integer;
import static io.filbert.server.config.keys.Values.oneOf;

import io.filbert.server.config.PersistenceConfig;
import io.filbert.server.config.PersistenceConfig.RecoveryPolicy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys of {@code persistence}, or of its older spelling, and their meaning. */
final class PersistenceKeys {
    private static final int DEFAULT_VALIDATION_SECONDS = 120;

    private final Path defaultDirectory;
    private final ConfigKey<Boolean> enabled;
    private final ConfigKey<Path> baseDir;
    private final ConfigKey<Integer> rebalanceDelay;
    private final ConfigKey<RecoveryPolicy> policy;
    private final ConfigKey<Integer> validationTimeout;

    // spotless:off
    PersistenceKeys(String section, String defaultDirectory) {
        this.defaultDirectory = Path.of(defaultDirectory).toAbsolutePath();
        String path = section + "/";
        enabled = key(path + "enabled", Values::flag);
        baseDir = key(path + "base-dir", Values::path);
        rebalanceDelay = key(path + "rebalance-delay-seconds", integer(0, Integer.MAX_VALUE));
        policy = key(path + "cluster-data-recovery-policy", oneOf(List.of(RecoveryPolicy.values())));
        validationTimeout = key(path + "validation-timeout-seconds", integer(1, Integer.MAX_VALUE));

        noEffect(path, "parallelism", "a member has one log, and chooses how many threads read it");
        noEffect(path, "data-load-timeout-seconds", "a member reads its data for as long as that takes");
        noEffect(path, "auto-remove-stale-data", "a member never deletes a directory that it cannot use; it refuses to start");
        noEffect(path, "backup-dir", "a member takes no backups; copy base-dir while the cluster is stopped");
        unsupported(path, "encryption-at-rest", "put base-dir on an encrypted volume, and remove this key");
    }
    // spotless:on

    /** Returns null if it is off. */
    @Nullable
    PersistenceConfig read(Block root) {
        if (!root.isOn(enabled, baseDir)) {
            return null;
        }
        return new PersistenceConfig(
                root.get(baseDir, defaultDirectory),
                Duration.ofSeconds(root.get(rebalanceDelay, 0)),
                root.get(policy, RecoveryPolicy.FULL_RECOVERY_ONLY),
                Duration.ofSeconds(root.get(validationTimeout, DEFAULT_VALIDATION_SECONDS)));
    }

    void write(@Nullable PersistenceConfig config, ConfigWriter out) {
        out.put(enabled, config != null);
        if (config != null) {
            out.put(baseDir, config.baseDir());
            out.put(rebalanceDelay, config.rebalanceDelay().toSeconds());
            out.put(policy, config.recoveryPolicy());
            if (config.acceptsPartialRecovery()) {
                out.put(validationTimeout, config.validationTimeout().toSeconds());
            }
        }
    }
}
