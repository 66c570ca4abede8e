package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.key;

import io.filbert.catalog.Durability;
import org.jspecify.annotations.Nullable;

/** The keys of a block's {@code data-persistence}, and of {@code hot-restart}, which is its older spelling. */
final class DurabilityKeys {
    private record Section(ConfigKey<Boolean> enabled, ConfigKey<Boolean> fsync) {
        Section(String path) {
            this(Keys.shorthand(path + "/enabled", Values::flag), key(path + "/fsync", Values::flag));
        }

        /** Null if the block does not have this section. */
        @Nullable
        Durability read(Block block, Block root) {
            if (block.get(enabled, false) && !Keys.PERSISTENCE.isOn(root)) {
                block.error(enabled, "this member stores nothing; turn 'persistence' on, or remove this key");
            }
            if (!block.has(enabled) && !block.has(fsync)) {
                return null;
            }
            if (!block.get(enabled, true)) {
                return Durability.NONE;
            }
            return block.get(fsync, true) ? Durability.SYNCED : Durability.WRITTEN;
        }
    }

    private final Section current;
    private final Section old;

    DurabilityKeys(String blockPath) {
        current = new Section(blockPath + "data-persistence");
        old = new Section(blockPath + "hot-restart");
    }

    /** As in Hazelcast, a spelling that is on beats one that is off, and else the newer one counts. */
    Durability read(Block block, Block root) {
        Durability given = current.read(block, root);
        Durability older = old.read(block, root);
        if (older != null && (given == null || given == Durability.NONE)) {
            return older;
        }
        return given == null ? Durability.SYNCED : given;
    }

    /** The default is left out, since it would read as a promise on a member without persistence. */
    void write(String name, Durability durability, ConfigWriter out) {
        if (durability != Durability.SYNCED) {
            out.put(durability == Durability.NONE ? current.enabled : current.fsync, name, false);
        }
    }
}
