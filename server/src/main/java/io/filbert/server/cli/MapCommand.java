package io.filbert.server.cli;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.client.FilbertClient;
import io.filbert.client.FilbertException;
import io.filbert.client.IMap;
import io.filbert.client.serialization.JsonValue;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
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
                "Read or change a map of a running cluster. Exits with 1 if the key has no entry, and 2 on an error.",
        synopsisSubcommandLabel = "COMMAND")
final class MapCommand extends Subcommand {
    private static final int EXIT_NO_ENTRY = 1;
    private static final String TYPES = "string (the default), int, long, double or json.";

    /** Types matter: the int 1, the long 1 and the string "1" are three keys. */
    enum Type {
        STRING,
        INT,
        LONG,
        DOUBLE,
        JSON;

        Object parse(String text) {
            try {
                return switch (this) {
                    case STRING -> text;
                    case INT -> Integer.valueOf(text);
                    case LONG -> Long.valueOf(text);
                    case DOUBLE -> Double.valueOf(text);
                    case JSON -> new JsonValue(text);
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

        Object key() {
            return keyType.parse(key);
        }
    }

    @Command(description = "Print a key's value.")
    int get(@Mixin KeyOptions options) {
        return onMap(options, map -> printEntry(options, map.get(options.key())));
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
            map.set(options.key(), type.parse(value), ttlSeconds, SECONDS);
            return Main.EXIT_OK;
        });
    }

    @Command(description = "Remove a key's entry.")
    int remove(@Mixin KeyOptions options) {
        // The old value is not asked for, since it may be of a class that only its application has.
        return onMap(
                options, map -> map.tryRemove(options.key(), 0, SECONDS) ? Main.EXIT_OK : whyNotRemoved(options, map));
    }

    @Command(description = "Print the number of entries.")
    int size(@Mixin MapOptions options) {
        return onMap(options, map -> print(map.size()));
    }

    @Command(description = "Print the keys, one on each line.")
    int keys(@Mixin MapOptions options) {
        return onMap(options, map -> {
            map.keySet().stream()
                    .map(key -> Terminal.escape(toText(key)))
                    .sorted()
                    .forEach(this::print);
            return Main.EXIT_OK;
        });
    }

    private int onMap(MapOptions options, ToIntFunction<IMap<Object, Object>> action) {
        try (FilbertClient client = options.connection.connect(options.clusterName)) {
            return action.applyAsInt(client.getMap(options.map));
        } catch (FilbertException | IllegalArgumentException e) {
            return complain(String.valueOf(e.getMessage()), Main.EXIT_MISTAKE);
        }
    }

    private int whyNotRemoved(KeyOptions options, IMap<Object, Object> map) {
        return map.isLocked(options.key())
                ? complain("The key is locked", Main.EXIT_MISTAKE)
                : printEntry(options, null);
    }

    /** A pipe gets the value as it is. A terminal would obey the control characters in it. */
    @SuppressWarnings("SystemConsoleNull") // Where it is never null, more is escaped than need be.
    private int printEntry(KeyOptions options, @Nullable Object value) {
        if (value == null) {
            return complain("'" + options.map + "' has no entry for '" + options.key + "'", EXIT_NO_ENTRY);
        }
        return print(
                System.console() == null
                        ? toText(value)
                        : toText(value).lines().map(Terminal::escape).collect(Collectors.joining("\n")));
    }

    private int print(Object line) {
        out().println(line);
        return Main.EXIT_OK;
    }

    private int complain(String text, int status) {
        err().println(Terminal.escape(text));
        return status;
    }

    private static String toText(Object value) {
        if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        }
        // Only this method prints an array of any kind.
        String wrapped = Arrays.deepToString(new Object[] {value});
        return wrapped.substring(1, wrapped.length() - 1);
    }
}
