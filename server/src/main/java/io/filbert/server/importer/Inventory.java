package io.filbert.server.importer;

import io.filbert.client.ObjectInfo;
import io.filbert.client.PermissionDeniedException;
import io.filbert.client.internal.map.RawMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sorts the source's objects into the maps to copy and the rest. */
final class Inventory {
    private static final int MAX_LISTED = 50;

    /** Where Hazelcast keeps its jobs and SQL mappings. */
    private static final Pattern INTERNAL_MAP = Pattern.compile("__(jet|sql)\\..*", Pattern.DOTALL);

    private static final Pattern SERVICE = Pattern.compile("hz:\\w+:(\\w+)Service");

    private final Side source;
    private final Side target;
    private final List<String> patterns;

    /** A map stays when it is destroyed, since old handles can still fill it. The target limits their number. */
    private final Map<String, MapPair> maps = new LinkedHashMap<>();

    private List<ObjectInfo> others = List.of();

    /** With no patterns, all maps are copied. */
    Inventory(Side source, Side target, List<String> patterns) {
        this.source = source;
        this.target = target;
        this.patterns = patterns;
    }

    List<MapPair> maps() {
        return List.copyOf(maps.values());
    }

    /** Asks the source again, and returns the maps that are new. */
    List<MapPair> refresh() {
        List<MapPair> found = new ArrayList<>();
        List<ObjectInfo> rest = new ArrayList<>();
        List<ObjectInfo> objects = source.objects();
        objects.sort(Comparator.comparing(ObjectInfo::serviceName).thenComparing(ObjectInfo::name));
        for (ObjectInfo object : objects) {
            String name = object.name();
            if (!isUsersMap(object)) {
                rest.add(object);
            } else if (isNewAndWanted(name)) {
                MapPair map = new MapPair(maps.size(), name, source.map(name), target.map(name));
                maps.put(name, map);
                found.add(map);
            }
        }
        others = rest;
        return found;
    }

    List<String> patternsWithoutMaps() {
        return patterns.stream()
                .filter(pattern -> maps.keySet().stream().noneMatch(name -> matches(pattern, name)))
                .toList();
    }

    /** Prints the wanted maps that have entries and that only the target has. Returns whether there are any. */
    boolean printMapsOnlyInTarget(Output output) {
        List<String> names = target.objects().stream()
                .filter(object ->
                        isUsersMap(object) && isNewAndWanted(object.name()) && hasEntriesInTarget(object.name()))
                .map(object -> "map " + Output.quote(object.name()))
                .sorted()
                .toList();
        if (!names.isEmpty()) {
            output.say("Only in the target: " + Output.count(names.size(), "map", "maps"));
            output.list(names.stream().limit(MAX_LISTED).toList(), names.size());
        }
        return !names.isEmpty();
    }

    void printWhatStays(Output output) {
        output.say("Not copied: the maps' settings and indexes. The target takes them from its own configuration.");
        if (!others.isEmpty()) {
            output.say("Not copied: " + Output.count(others.size(), "other object", "other objects"));
            output.list(
                    others.stream().limit(MAX_LISTED).map(Inventory::describe).toList(), others.size());
        }
    }

    private boolean isNewAndWanted(String name) {
        return !maps.containsKey(name)
                && (patterns.isEmpty() || patterns.stream().anyMatch(pattern -> matches(pattern, name)));
    }

    private boolean hasEntriesInTarget(String name) {
        return target.ask(() -> {
            try {
                return !target.map(name).isEmpty();
            } catch (PermissionDeniedException somebodyElses) {
                return false;
            }
        });
    }

    private static boolean isUsersMap(ObjectInfo object) {
        return object.serviceName().equals(RawMap.SERVICE)
                && !INTERNAL_MAP.matcher(object.name()).matches();
    }

    private static String describe(ObjectInfo object) {
        String kind = object.serviceName().equals(RawMap.SERVICE)
                ? "internal map"
                : SERVICE.matcher(object.serviceName()).replaceFirst("$1");
        return kind + " " + Output.quote(object.name());
    }

    private static boolean matches(String pattern, String name) {
        String regex = Stream.of(pattern.split("\\*", -1)).map(Pattern::quote).collect(Collectors.joining(".*"));
        return Pattern.compile(regex, Pattern.DOTALL).matcher(name).matches();
    }
}
