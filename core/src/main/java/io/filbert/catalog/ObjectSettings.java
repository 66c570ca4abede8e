package io.filbert.catalog;

import io.filbert.wire.Shared;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a block, or those that an object has resolved to.
 *
 * @param details all that only the structure understands, in an encoding of its own in which equal settings are equal
 *     bytes. Readers take a duplicate
 */
@Shared
public record ObjectSettings(
        int syncBackups, int asyncBackups, @Nullable Protection protection, ByteBuffer details, Durability durability) {
    /** Of a structure that has no settings. */
    public static final ObjectSettings NONE = new ObjectSettings(0, 0, null, ByteBuffer.allocate(0), Durability.NONE);

    public int totalBackups() {
        return syncBackups + asyncBackups;
    }

    /** Follows a change to the rule that it names. If the rule is gone, the protection stays as it was. */
    ObjectSettings under(Map<String, Protection> rules) {
        return protection == null
                ? this
                : new ObjectSettings(
                        syncBackups,
                        asyncBackups,
                        rules.getOrDefault(protection.name(), protection),
                        details,
                        durability);
    }
}
