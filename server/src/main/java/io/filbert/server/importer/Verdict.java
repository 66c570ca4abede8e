package io.filbert.server.importer;

/** How one key stands between the two sides. */
enum Verdict {
    SAME,

    /** Neither side has it. */
    GONE,

    /** The source keeps it alive, and the target's idle time has to be reset. */
    IDLING,

    /** It has expired at the source, and nobody uses it at the target. */
    EXPIRED,

    MISSING("Missing from the target", true),
    OLD_VALUE("With an old value in the target", true),
    OLD_LIFETIME("With an old lifetime in the target", true),
    NOT_REMOVED("Removed from the source but still in the target", true),
    CONFLICT("Changed on both sides, and left as the target has it", true),
    TARGET_ONLY("Only in the target", false),
    TARGET_CHANGED("Changed in the target since the copy", false),
    TARGET_RETIMED("With a lifetime of its own in the target", false),
    TARGET_REMOVED("Removed or evicted from the target since the copy", false);

    /** Empty unless it counts as a difference. */
    final String heading;

    /** Whether the target lacks a change that was made at the source. */
    final boolean isLoss;

    Verdict() {
        this("", false);
    }

    Verdict(String heading, boolean isLoss) {
        this.heading = heading;
        this.isLoss = isLoss;
    }
}
