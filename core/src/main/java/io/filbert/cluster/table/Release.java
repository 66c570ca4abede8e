package io.filbert.cluster.table;

/**
 * The release that a member runs. A <i>wire level</i> stands for all that members may send each other. A cluster uses
 * the one in its table, which each of its members speaks.
 */
public record Release(String version, int lowestLevel, int highestLevel) {
    /** A release speaks its own level and the one before, if there is one. */
    public static Release of(String version, int level) {
        return new Release(version, Math.max(1, level - 1), level);
    }

    public boolean speaks(int level) {
        return lowestLevel <= level && level <= highestLevel;
    }

    /** Such as {@code 1} or {@code 1-2}. */
    public String levels() {
        return lowestLevel == highestLevel ? Integer.toString(lowestLevel) : lowestLevel + "-" + highestLevel;
    }

    @Override
    public String toString() {
        return "Filbert " + version + (lowestLevel == highestLevel ? " (wire level " : " (wire levels ") + levels()
                + ")";
    }
}
