package io.filbert.map;

import io.filbert.map.eviction.Eviction;
import java.util.List;
import java.util.Set;

/** The settings of the maps in tests. */
public final class TestSettings {
    private TestSettings() {}

    /** One backup, this eviction and nothing else. */
    public static MapSettings of(Eviction eviction) {
        return new MapSettings(1, 0, 0, 0, MergePolicy.PUT_IF_ABSENT, 0, 0, false, eviction, List.of(), Set.of());
    }
}
