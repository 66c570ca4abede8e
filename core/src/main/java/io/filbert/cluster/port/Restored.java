package io.filbert.cluster.port;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a member has found in its log or its image.
 *
 * @param marks by partition: the last mark, with the last position
 * @param damage names the file, if any mark is {@link ReplicaMark#SUSPECT}
 * @param acceptsDamage the operator would rather have such entries served than none
 */
public record Restored(
        List<ReplicaMark> marks, From from, @Nullable String damage, boolean acceptsDamage) {
    /** Where the entries come from. */
    public enum From {
        /** Memory that a clean stop has sealed. */
        IMAGE,
        /** A log that ends with a clean stop. */
        CLEAN_STOP,
        CRASH
    }
}
