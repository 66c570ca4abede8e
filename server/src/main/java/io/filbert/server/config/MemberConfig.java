package io.filbert.server.config;

import io.filbert.catalog.ObjectName;
import io.filbert.server.sizing.MemoryBudget;
import io.filbert.server.sizing.ProcessMemory;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Everything a member is told at start-up, checked and with defaults filled in.
 *
 * @param persistence null if it is off
 * @param blocks those of the other structures, by name or pattern
 * @param naturalEventTypes whether an entry that enters or leaves a listener's predicate is called added or removed
 * @param gracefulShutdown whether a signal makes the member hand its partitions over before it exits
 * @param gracefulShutdownMaxWait the bound on that handover
 * @param application null if the member has the process to itself
 */
public record MemberConfig(
        String clusterName,
        NetworkConfig network,
        WorkersConfig workers,
        MemoryConfig memory,
        @Nullable PersistenceConfig persistence,
        MapConfigs maps,
        Map<ObjectName, BlockConfig> blocks,
        ClusterConfig cluster,
        SecurityConfig security,
        UserCodeConfig userCode,
        boolean naturalEventTypes,
        boolean gracefulShutdown,
        Duration gracefulShutdownMaxWait,
        @Nullable Application application) {

    /** How these settings divide the memory that this process has. */
    public MemoryBudget memoryBudget() {
        long userCodeBytes = userCode.directory() == null ? 0 : MemoryBudget.USER_CODE_BYTES;
        long persistenceBytes = persistence == null
                ? 0
                : MemoryBudget.PERSISTENCE_BYTES + workers.count() * MemoryBudget.PERSISTENCE_BYTES_PER_WORKER;
        return new MemoryBudget(
                ProcessMemory.detect(application != null),
                memory.residentBytes() + userCodeBytes + persistenceBytes,
                workers.count(),
                network.tls() != null);
    }

    /** How long the cluster waits for a member that will come back with its data. */
    public Duration rebalanceDelay() {
        Duration ofLog = persistence == null ? Duration.ZERO : persistence.rebalanceDelay();
        return memory.warmRestart() == null || !ofLog.isZero()
                ? ofLog
                : memory.warmRestart().rebalanceDelay();
    }

    public int maxConnections() {
        Integer given = network.maxConnections();
        return given != null ? given : memoryBudget().maxConnections();
    }

    /** The most maps and other stored objects that this member has room for. */
    public int maxMaps() {
        return memoryBudget().maxMaps(cluster.partitionCount());
    }

    /** What is allowed but unwise. */
    public List<String> cautions(InetAddress address) {
        List<String> cautions = new ArrayList<>();
        if (address.isLoopbackAddress() && !network.bindAny()) {
            if (network.namesOtherHosts()) {
                cautions.add(
                        "Listening on loopback only, where no other host can reach this member; set network.interfaces");
            }
            return cautions;
        }
        if (!security.enabled() && !network.needsCertificates()) {
            cautions.add(
                    "Listening beyond loopback without security: whoever reaches the ports can read and change all data");
        }
        if (security.enabled() && network.tls() == null) {
            cautions.add(
                    "Listening beyond loopback without network.ssl: passwords and data cross the network in the clear");
        }
        if (security.enabled() && !security.hasMemberSecret() && network.seeksPeers()) {
            cautions.add(
                    "Without a password of the members' own, a client whose certificate is not for clientAuth alone can"
                            + " join as a member; set security.member-password");
        }
        if (network.standalone()) {
            cautions.add("No join is on, so this member stays alone and its data has no backup");
        }
        return cautions;
    }
}
