package io.filbert.server.structure.shared;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Makes one well-spread number of several, the same on every member. The steps are those of Steele's SplitMix64. */
public final class Mix {
    private Mix() {}

    public static long of(long... parts) {
        long mixed = 0;
        for (long part : parts) {
            mixed = (mixed ^ part) + 0x9e3779b97f4a7c15L;
            mixed = (mixed ^ (mixed >>> 30)) * 0xbf58476d1ce4e5b9L;
            mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
            mixed ^= mixed >>> 31;
        }
        return mixed;
    }

    /** No id counts as one of zeros. */
    public static long of(@Nullable UUID id, long more) {
        return id == null ? of(0, 0, more) : of(id.getMostSignificantBits(), id.getLeastSignificantBits(), more);
    }
}
