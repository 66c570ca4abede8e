package io.filbert.client.query;

/** The kinds of index. */
public enum IndexType {
    /** Serves ranges and equality. */
    SORTED,
    /** Serves equality. */
    HASH
}
