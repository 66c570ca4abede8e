package io.filbert.server.backup.format;

import io.filbert.catalog.AmbiguousNameException;
import io.filbert.catalog.NamePatterns;
import io.filbert.catalog.ObjectName;
import io.filbert.map.Maps;
import io.filbert.object.NameKey;
import io.filbert.object.StoredObject;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The objects to back up or restore.
 *
 * @param maps patterns, in which {@code *} stands for any text. Without any, the objects of all structures are selected
 */
public record Selection(List<String> maps) {
    public static final int MAX_PATTERNS = 256;

    public Selection {
        maps = List.copyOf(maps);
        if (maps.size() > MAX_PATTERNS || maps.stream().anyMatch(pattern -> pattern.length() > NameKey.MAX_BYTES)) {
            throw new IllegalArgumentException(
                    "There can be at most " + MAX_PATTERNS + " patterns, of " + NameKey.MAX_BYTES + " characters each");
        }
    }

    public boolean includes(StoredObject object) {
        return !object.isCompanion() && (maps.isEmpty() || includes(object.objectName()));
    }

    public boolean includes(ObjectName object) {
        boolean found = maps.isEmpty();
        for (int i = 0; !found && i < maps.size(); i++) {
            found = matches(maps.get(i), object);
        }
        return found;
    }

    /** Throws {@link BackupException} for a pattern that matches none of these, since it is probably mistyped. */
    public void requireMatches(Collection<ObjectName> objects, String where) {
        for (String pattern : maps) {
            if (objects.stream().noneMatch(object -> matches(pattern, object))) {
                throw new BackupException("No map in " + where + " matches '" + pattern + "'");
            }
        }
    }

    /** The blocks of settings that go with the selected ones among these objects. */
    public Set<ObjectName> blocksFor(Collection<ObjectName> objects, Set<ObjectName> blocks) {
        if (maps.isEmpty()) {
            return blocks;
        }
        Set<String> ofMaps = blocks.stream()
                .filter(block -> block.type().equals(Maps.TYPE))
                .map(ObjectName::name)
                .collect(Collectors.toSet());
        Set<ObjectName> needed = new TreeSet<>();
        for (ObjectName object : objects) {
            try {
                if (includes(object)) {
                    needed.add(Maps.TYPE.named(NamePatterns.select(ofMaps, object)));
                }
            } catch (AmbiguousNameException neither) {
                // The map exists, so a better block in the members' files applies to it.
            }
        }
        needed.retainAll(blocks);
        return needed;
    }

    /** Each part between two stars is taken where it first occurs, so nothing is ever tried twice. */
    private static boolean matches(String pattern, ObjectName object) {
        String name = object.name();
        int star = pattern.indexOf('*');
        if (!object.type().equals(Maps.TYPE) || star < 0) {
            return object.type().equals(Maps.TYPE) && name.equals(pattern);
        }
        int at = name.regionMatches(0, pattern, 0, star) ? star : -1;
        for (int next; at >= 0 && (next = pattern.indexOf('*', star + 1)) >= 0; star = next) {
            int found = name.indexOf(pattern.substring(star + 1, next), at);
            at = found < 0 ? -1 : found + next - star - 1;
        }
        int suffix = pattern.length() - star - 1;
        return at >= 0
                && name.length() - suffix >= at
                && name.regionMatches(name.length() - suffix, pattern, star + 1, suffix);
    }
}
