package io.filbert.memory;

import org.jspecify.annotations.Nullable;

/**
 * Whether this process has the JNI library. Public API.
 *
 * <p>Without it, a heap of DRAM lies in the JVM's direct buffers, nothing is prefetched and no thread can be pinned. All
 * other kinds of memory are refused. The answer is a constant, so the compiler removes the tests for it.
 */
public final class NativeLibrary {
    private static final @Nullable String OBSTACLE = tryToLoad();

    private NativeLibrary() {}

    public static boolean isLoaded() {
        return OBSTACLE == null;
    }

    /** Why it is not loaded, or null. */
    public static @Nullable String obstacle() {
        return OBSTACLE;
    }

    private static @Nullable String tryToLoad() {
        try {
            Bridge.load();
            return null;
        } catch (MemoryException e) {
            return String.valueOf(e.getMessage());
        }
    }
}
