package io.filbert.server;

import io.filbert.cluster.table.Release;
import java.util.Objects;

/** What this build says of itself. The last section of docs/upgrading.md says when to raise the level. */
public final class ThisRelease {
    private static final int WIRE_LEVEL = 1;

    private ThisRelease() {}

    public static Release get() {
        String version = ThisRelease.class.getPackage().getImplementationVersion();
        return Release.of(Objects.requireNonNullElse(version, "(not packaged)"), WIRE_LEVEL);
    }
}
