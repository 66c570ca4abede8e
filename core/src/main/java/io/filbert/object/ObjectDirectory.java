package io.filbert.object;

import io.filbert.catalog.CatalogEntry;
import org.jspecify.annotations.Nullable;

/**
 * Decides which objects of one structure there are, and their settings. In a member that is the cluster's catalog; the
 * default methods suit objects that stand alone. Called from any thread, with or without a shard's lock.
 */
public interface ObjectDirectory<S> {
    /** The settings that an object has, or would get. May throw {@link ObjectRefusedException}. */
    S settingsOf(String name);

    default @Nullable CatalogEntry entryOf(String name) {
        return null;
    }

    /**
     * Asked before anything is stored in an object that has no open entry. Returns false if the write has to wait for one.
     *
     * @throws ObjectRefusedException if there can be none
     */
    default boolean open(String name) {
        return true;
    }
}
