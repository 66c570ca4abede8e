package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Values.integer;

import io.filbert.catalog.Durability;
import io.filbert.catalog.NamePatterns;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectType;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.BlockType.NumberKey;
import io.filbert.server.structure.cp.AtomicLongStructure;
import io.filbert.server.structure.cp.AtomicRefStructure;
import io.filbert.server.structure.cp.FencedLockStructure;
import io.filbert.server.structure.cp.GroupStructure;
import io.filbert.server.structure.cp.LatchStructure;
import io.filbert.server.structure.cp.SemaphoreStructure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The keys under {@code cp-subsystem}. They become blocks of the CP structures, which all have the same backups. */
final class CpKeys {
    private static final String SECTION = "cp-subsystem/";

    /** Their settings have no sections of their own names. */
    static final List<ObjectType> TYPES = List.of(
            GroupStructure.TYPE,
            AtomicLongStructure.TYPE,
            AtomicRefStructure.TYPE,
            FencedLockStructure.TYPE,
            SemaphoreStructure.TYPE,
            LatchStructure.TYPE);

    /** As in Hazelcast. */
    private static final int MAX_GROUP_SIZE = 7;

    // spotless:off
    private final ConfigKey<Integer> memberCount = key(SECTION + "cp-member-count", integer(0, Integer.MAX_VALUE));
    private final ConfigKey<Integer> groupSize = key(SECTION + "group-size", integer(0, MAX_GROUP_SIZE));
    private final ConfigKey<Boolean> persistent = key(SECTION + "persistence-enabled", Values::flag);
    private final ConfigKey<Integer> sessionTtl = key(SECTION + GroupStructure.SESSION_TTL.name(), integer(1, Integer.MAX_VALUE));
    private final ConfigKey<Integer> heartbeat = key(SECTION + GroupStructure.HEARTBEAT_INTERVAL.name(), integer(1, Integer.MAX_VALUE));
    private final ConfigKey<Void> semaphores = Keys.blocks(SECTION + "semaphores/*");
    private final ConfigKey<Boolean> jdkCompatible = key(SECTION + "semaphores/*/jdk-compatible", Values::flag);
    private final ConfigKey<Integer> initialPermits = key(SECTION + "semaphores/*/initial-permits", integer(0, Integer.MAX_VALUE));
    private final ConfigKey<Void> locks = Keys.blocks(SECTION + "locks/*");
    private final ConfigKey<Integer> acquireLimit = key(SECTION + "locks/*/lock-acquire-limit", integer(0, Integer.MAX_VALUE));
    // spotless:on

    CpKeys() {
        Keys.noEffect(SECTION, "raft-algorithm", "the cluster's own replication takes the place of Raft");
        Keys.noEffect(SECTION, "*", "");
    }

    /** Gives a type a default block only if that differs from the built-in one, since it decides what the cluster is ready for. */
    void read(Block root, Map<ObjectName, BlockConfig> blocks) {
        if (root.get(persistent, false) && !Keys.PERSISTENCE.isOn(root)) {
            root.error(persistent, "this member stores nothing; turn 'persistence' on, or remove this key");
        }
        // Raft would survive the failure of so many members.
        int size = root.get(groupSize, 0) > 0
                ? root.get(groupSize, 0)
                : Math.min(root.get(memberCount, 0), MAX_GROUP_SIZE);
        int backups = Math.max(1, (size - 1) / 2);
        for (ObjectType type : backups > 1 ? TYPES : List.<ObjectType>of()) {
            blocks.put(type.named(NamePatterns.DEFAULT), block(backups, Map.of()));
        }
        int ttlSeconds = root.get(sessionTtl, GroupStructure.SESSION_TTL.fallback());
        int heartbeatSeconds = root.get(heartbeat, GroupStructure.HEARTBEAT_INTERVAL.fallback());
        if (ttlSeconds <= heartbeatSeconds) {
            root.error(
                    root.has(sessionTtl) ? sessionTtl : heartbeat,
                    "a session would end between two heartbeats; make its time to live longer than their interval");
        }
        BlockConfig sessions = block(
                backups,
                Map.of(GroupStructure.SESSION_TTL, ttlSeconds, GroupStructure.HEARTBEAT_INTERVAL, heartbeatSeconds));
        if (!sessions.numbers().isEmpty()) {
            blocks.put(GroupStructure.TYPE.named(NamePatterns.DEFAULT), sessions);
        }
        for (Block semaphore : root.blocks(semaphores)) {
            Map<NumberKey, Integer> numbers = Map.of(
                    SemaphoreStructure.JDK_COMPATIBLE,
                    semaphore.get(jdkCompatible, false) ? 1 : 0,
                    SemaphoreStructure.INITIAL_PERMITS,
                    semaphore.get(initialPermits, 0));
            blocks.put(SemaphoreStructure.TYPE.named(nameOf(semaphore)), block(backups, numbers));
        }
        for (Block lock : root.blocks(locks)) {
            blocks.put(
                    FencedLockStructure.TYPE.named(nameOf(lock)),
                    block(backups, Map.of(FencedLockStructure.ACQUIRE_LIMIT, lock.get(acquireLimit, 0))));
        }
    }

    void write(ObjectName name, BlockConfig block, ConfigWriter out) {
        if (block.backupCount() > 1) {
            out.put(groupSize, 2 * block.backupCount() + 1);
        }
        if (name.type().equals(GroupStructure.TYPE)) {
            out.put(sessionTtl, block.get(GroupStructure.SESSION_TTL));
            out.put(heartbeat, block.get(GroupStructure.HEARTBEAT_INTERVAL));
        } else if (name.type().equals(SemaphoreStructure.TYPE)) {
            out.put(jdkCompatible, name.name(), block.get(SemaphoreStructure.JDK_COMPATIBLE) != 0);
            out.put(initialPermits, name.name(), block.get(SemaphoreStructure.INITIAL_PERMITS));
        } else if (name.type().equals(FencedLockStructure.TYPE)) {
            out.put(acquireLimit, name.name(), block.get(FencedLockStructure.ACQUIRE_LIMIT));
        }
    }

    private static String nameOf(Block block) {
        if (block.name.indexOf('*') != block.name.lastIndexOf('*')) {
            block.error("a pattern can have only one *; write a block for each case");
        } else if (block.name.contains("@")) {
            block.error("a block applies in every group; leave out the @ and what follows");
        }
        return block.name;
    }

    private static BlockConfig block(int backups, Map<NumberKey, Integer> numbers) {
        Map<String, Integer> given = new HashMap<>();
        numbers.forEach((key, value) -> {
            if (value != key.fallback()) {
                given.put(key.name(), value);
            }
        });
        return new BlockConfig(backups, 0, null, true, Durability.SYNCED, given);
    }
}
