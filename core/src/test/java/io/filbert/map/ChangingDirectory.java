package io.filbert.map;

import io.filbert.catalog.BackupHistory;
import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.ObjectSettings;
import io.filbert.object.ObjectDirectory;
import java.util.HashMap;
import java.util.Map;

/** Stands in for a catalog that gives some maps new settings. */
public final class ChangingDirectory implements ObjectDirectory<MapSettings> {
    private final ObjectDirectory<MapSettings> first;
    private final Map<String, MapSettings> changed = new HashMap<>();

    public ChangingDirectory(ObjectDirectory<MapSettings> first) {
        this.first = first;
    }

    public void change(Maps maps, String name, MapSettings settings) {
        changed.put(name, settings);
        maps.refresh(name);
    }

    @Override
    public MapSettings settingsOf(String name) {
        return changed.containsKey(name) ? changed.get(name) : first.settingsOf(name);
    }

    @Override
    public CatalogEntry entryOf(String name) {
        return changed.containsKey(name)
                ? new CatalogEntry(1, Maps.TYPE.named(name), true, 0, ObjectSettings.NONE, BackupHistory.of(1, 0))
                : null;
    }
}
