package io.filbert.client;

/** Something that has a name in the cluster. It is thread-safe, and equals only itself. Any call can throw a {@link FilbertException}. */
public interface DistributedObject {
    /** Returns its name. */
    String getName();

    /** Removes it from the cluster with all that it holds. */
    void destroy();
}
