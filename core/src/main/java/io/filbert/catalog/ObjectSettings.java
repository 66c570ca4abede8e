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
 * @param own null unless they were given to one object, with which they end
 */
@Shared
public record ObjectSettings(
        int syncBackups,
        int asyncBackups,
        @Nullable Protection protection,
        ByteBuffer details,
        Durability durability,
        @Nullable Own own) {
    /** Of a structure that has no settings. */
    public static final ObjectSettings NONE = new ObjectSettings(0, 0, null, ByteBuffer.allocate(0), Durability.NONE);

    /**
     * What an object that was {@linkplain CatalogRequest.Define defined} has in the place of a block of its name.
     *
     * @param name by which its users know it
     * @param followsBlock whether its settings are those of the block that applies to that name, for as long as one does
     */
    public record Own(String name, boolean followsBlock) {}

    public ObjectSettings(
            int syncBackups,
            int asyncBackups,
            @Nullable Protection protection,
            ByteBuffer details,
            Durability durability) {
        this(syncBackups, asyncBackups, protection, details, durability, null);
    }

    public ObjectSettings as(@Nullable Own newOwn) {
        return new ObjectSettings(syncBackups, asyncBackups, protection, details, durability, newOwn);
    }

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
                        durability,
                        own);
    }
}
