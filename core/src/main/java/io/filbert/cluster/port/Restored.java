package io.filbert.cluster.port;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a member has found in its log.
 *
 * @param marks by partition: the last mark, with the last position
 * @param clean the log ends with a clean stop
 * @param damage names the file, if any mark is {@link ReplicaMark#SUSPECT}
 * @param acceptsDamage the operator would rather have such entries served than none
 */
public record Restored(
        List<ReplicaMark> marks, boolean clean, @Nullable String damage, boolean acceptsDamage) {}
