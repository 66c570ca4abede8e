package io.filbert.server.config;

/** A rule that refuses calls on a map while the cluster is too small. */
public record SplitBrainProtection(String name, int minimumClusterSize, ProtectOn protectOn) {

    /** Which calls are refused. */
    public enum ProtectOn {
        READ,
        WRITE,
        READ_WRITE
    }
}
