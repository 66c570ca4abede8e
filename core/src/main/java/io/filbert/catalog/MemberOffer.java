package io.filbert.catalog;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a member brings to its cluster's catalog. It stays the same for as long as the process runs.
 *
 * @param limits how many objects of each type the member can hold; any number of a type that is absent
 * @param maxValueBytes the largest value that the member can take as an owner or a backup
 */
public record MemberOffer(Configuration configuration, Map<ObjectType, Integer> limits, int maxValueBytes) {
    public MemberOffer {
        limits = Collections.unmodifiableMap(new TreeMap<>(limits));
    }

    /** For a member that takes values of any size. */
    public MemberOffer(Configuration configuration, Map<ObjectType, Integer> limits) {
        this(configuration, limits, Integer.MAX_VALUE);
    }

    /** Says which objects or entries of a cluster this member has no room for, or returns null. */
    public @Nullable String shortfallFor(CatalogUpdate snapshot, long largestEntryBytes) {
        // The eighth allows for a key, and for the slack that a member with the same limit gives a request.
        if (largestEntryBytes > (long) maxValueBytes + maxValueBytes / 8) {
            return "it has an entry of " + (largestEntryBytes >> 10)
                    + " KiB, and this member's memory allows values of only " + (maxValueBytes >> 10) + " KiB";
        }
        for (ObjectType type : limits.keySet()) {
            long count = snapshot.count(configuration.countedWith(type));
            if (count > limit(type)) {
                return "it has " + count + " " + configuration.labelsCountedWith(type)
                        + ", and this member has memory for only " + limit(type);
            }
        }
        return null;
    }

    public int limit(ObjectType type) {
        return limits.getOrDefault(type, Integer.MAX_VALUE);
    }
}
