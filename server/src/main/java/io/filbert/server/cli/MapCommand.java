package io.filbert.server.cli;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.jr.ob.JSON;
import io.filbert.client.FilbertException;
import io.filbert.client.serialization.JsonValue;
import io.filbert.server.browse.MapBrowser;
import io.filbert.server.cli.oncall.MapListCommand;
import io.filbert.server.cli.shared.ConnectionOptions;
import io.filbert.server.cli.shared.Json;
import io.filbert.server.cli.shared.Subcommand;
import io.filbert.server.cli.shared.Terminal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "map",
        description =
                "List, read or change the maps of a running cluster. Exits with 1 if the key has no entry, and 2 on an error.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = MapListCommand.class)
final class MapCommand extends Subcommand {
    private static final int EXIT_NO_ENTRY = 1;

    /** A map can have more keys than this process has memory. */
    private static final int MAX_SORTED_KEYS = 10_000;

    private static final String JSON_LINES = "Print a JSON object on each line.";
    private static final String TYPES =
            "string (the default), int, long, double, json, or serialized for the hex that --json prints.";

    /** Types matter: the int 1, the long 1 and the string "1" are three keys. */
    enum Type {
        STRING,
        INT,
        LONG,
        DOUBLE,
        JSON,
        SERIALIZED;

        byte[] parse(String text, MapBrowser map) {
            try {
                return switch (this) {
                    case STRING -> map.toData(text);
                    case INT -> map.toData(Integer.valueOf(text));
                    case LONG -> map.toData(Long.valueOf(text));
                    case DOUBLE -> map.toData(Double.valueOf(text));
                    case JSON -> map.toData(new JsonValue(text));
                    case SERIALIZED -> {
                        if (!text.matches("\\p{XDigit}{16,}") || text.length() % 2 != 0) {
                            throw new IllegalArgumentException("'" + text + "' is no serialized object in hex");
                        }
                        yield HexFormat.of().parseHex(text);
                    }
                };
            } catch (NumberFormatException e) {
                throw new IllegalArgumentException("'" + text + "' is no " + name().toLowerCase(Locale.ROOT), e);
            }
        }
    }

    @SuppressWarnings("NullAway.Init")
    static class MapOptions {
        @Mixin
        ConnectionOptions connection;

        @Option(names = "--cluster-name", paramLabel = "NAME", description = "Default: dev.")
        String clusterName = "dev";

        @Parameters(index = "0", paramLabel = "MAP")
        String map;
    }

    @SuppressWarnings("NullAway.Init")
    static final class KeyOptions extends MapOptions {
        @Parameters(index = "1", paramLabel = "KEY")
        String key;

        @Option(names = "--key-type", paramLabel = "TYPE", description = TYPES)
        Type keyType = Type.STRING;

        byte[] key(MapBrowser browser) {
            return keyType.parse(key, browser);
        }
    }

    @Command(description = "Print a key's value.")
    int get(@Mixin KeyOptions options, @Option(names = "--json", description = "Print it as JSON.") boolean json) {
        return onMap(options, map -> {
            byte[] value = map.get(options.key(map));
            if (value == null) {
                return noEntry(options);
            }
            return print(json ? Json.write(map.display.json(value)) : forOutput(map.display.text(value)));
        });
    }

    @Command(description = "Store a value.")
    int put(
            @Mixin KeyOptions options,
            @Parameters(index = "2", paramLabel = "VALUE") String value,
            @Option(names = "--value-type", paramLabel = "TYPE", defaultValue = "string", description = TYPES)
                    Type type,
            @Option(
                            names = "--ttl",
                            paramLabel = "SECONDS",
                            defaultValue = "-1",
                            description = "0 is for ever. Default: the map's.")
                    long ttlSeconds) {
        return onMap(options, map -> {
            map.set(options.key(map), type.parse(value, map), ttlSeconds < 0 ? -1 : SECONDS.toMillis(ttlSeconds));
            return Main.EXIT_OK;
        });
    }

    @Command(description = "Remove a key's entry.")
    int remove(@Mixin KeyOptions options) {
        return onMap(options, map -> {
            if (map.tryRemove(options.key(map))) {
                return Main.EXIT_OK;
            }
            return map.isLocked(options.key(map)) ? complain("The key is locked", Main.EXIT_MISTAKE) : noEntry(options);
        });
    }

    @Command(description = "Remove all entries whose keys are not locked, also from the map's store if it has one.")
    int clear(@Mixin MapOptions options) {
        return onMap(options, map -> {
            map.clear();
            return Main.EXIT_OK;
        });
    }

    @Command(description = "Print the number of entries.")
    int size(@Mixin MapOptions options) {
        return onMap(options, map -> print(map.size()));
    }

    @Command(description = "Print the keys, one on each line.")
    int keys(
            @Mixin MapOptions options,
            @Option(
                            names = "--limit",
                            paramLabel = "COUNT",
                            defaultValue = "0",
                            description = "Stop after so many. Default: 0, which is all.")
                    long limit,
            @Option(names = "--json", description = JSON_LINES) boolean json) {
        return onMap(options, map -> {
            long max = orAll(limit);
            List<String> lines = new ArrayList<>();
            Iterator<byte[]> keys = map.keys();
            for (long count = 0; count < max && keys.hasNext(); count++) {
                byte[] key = keys.next();
                lines.add(json ? Json.write(keyFields(map, key)) : Terminal.escape(map.display.text(key)));
                if (lines.size() == MAX_SORTED_KEYS) {
                    printSorted(lines);
                }
            }
            printSorted(lines);
            return Main.EXIT_OK;
        });
    }

    @Command(description = "Print the entries that match a condition, one on each line, with a tab after the key.")
    int query(
            @Mixin MapOptions options,
            @Parameters(
                            index = "1",
                            paramLabel = "CONDITION",
                            description = "As for Predicates.sql, such as \"age > 30 AND city = 'Oslo'\".")
                    String condition,
            @Option(
                            names = "--limit",
                            paramLabel = "COUNT",
                            defaultValue = "100",
                            description = "Stop after so many. 0 is all. Default: 100.")
                    long limit,
            @Option(names = "--json", description = JSON_LINES) boolean json) {
        return onMap(options, map -> {
            long[] left = {orAll(limit)};
            map.query(condition, (key, value) -> {
                if (left[0]-- == 0) {
                    err().println("There are more than " + limit + "; raise --limit to see them.");
                    return false;
                }
                if (json) {
                    Map<String, @Nullable Object> fields = keyFields(map, key);
                    fields.put("value", map.display.json(value));
                    print(Json.write(fields));
                } else {
                    print(Terminal.escape(map.display.text(key)) + "\t" + Terminal.escape(map.display.text(value)));
                }
                return true;
            });
            return Main.EXIT_OK;
        });
    }

    private int onMap(MapOptions options, ToIntFunction<MapBrowser> action) {
        try (MapBrowser map = new MapBrowser(options.connection.endpoint(options.clusterName), options.map)) {
            return action.applyAsInt(map);
        } catch (FilbertException
                | IllegalArgumentException
                | IllegalStateException
                | UnsupportedOperationException e) {
            return complain(String.valueOf(e.getMessage()), Main.EXIT_MISTAKE);
        }
    }

    private static long orAll(long limit) {
        if (limit < 0) {
            throw new IllegalArgumentException("--limit cannot be negative");
        }
        return limit == 0 ? Long.MAX_VALUE : limit;
    }

    private static Map<String, @Nullable Object> keyFields(MapBrowser map, byte[] key) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("key", map.display.json(key));
        fields.put("serializedKey", HexFormat.of().formatHex(key));
        return fields;
    }

    /** A pipe gets a value as it is. A terminal would obey the control characters in it. */
    private static String forOutput(String value) {
        return Terminal.mayBeStandardOutput()
                ? value.lines().map(Terminal::escape).collect(Collectors.joining("\n"))
                : value;
    }

    private int noEntry(KeyOptions options) {
        return complain("'" + options.map + "' has no entry for '" + options.key + "'", EXIT_NO_ENTRY);
    }

    private void printSorted(List<String> lines) {
        lines.stream().sorted().forEach(this::print);
        lines.clear();
    }

    private int print(Object line) {
        out().println(line);
        return Main.EXIT_OK;
    }

    private int complain(String text, int status) {
        err().println(Terminal.escape(text));
        return status;
    }
}
