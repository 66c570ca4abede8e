package io.filbert.server.config;

import static io.filbert.server.config.Keys.blocks;
import static io.filbert.server.config.Keys.key;
import static io.filbert.server.config.Keys.noEffect;
import static io.filbert.server.config.Values.integer;
import static io.filbert.server.config.Values.listOf;
import static io.filbert.server.config.Values.oneOf;

import io.filbert.server.config.UserCodeConfig.AllowList;
import io.filbert.server.config.UserCodeConfig.Names;
import io.filbert.server.config.UserCodeConfig.Options;
import io.filbert.server.config.UserCodeConfig.Serializers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.nodes.Node;

/** The keys under {@code user-code} and {@code serialization}, in the manner of {@link Keys}, and their meaning. */
final class UserCodeKeys {
    private static final String AT = "serialization/";
    private static final String FILTER = AT + "java-serialization-filter/";
    private static final String COMPACT = AT + "compact-serialization/";
    private static final int DEFAULT_THREADS = 32;

    // spotless:off
    final Key<Path> directory = key("user-code/directory", Values::path);
    private final Key<Integer> threads = key("user-code/threads", integer(1, 4096));
    private final Key<Boolean> defaultsDisabled = key(FILTER + "defaults-disabled", Values::flag);
    private final NameKeys allowed = NameKeys.at(FILTER + "whitelist/");
    private final NameKeys denied = NameKeys.at(FILTER + "blacklist/");
    private final Pairs<Integer> dataFactories = Pairs.at("data-serializable-factories", "factory-id", integer(1, Integer.MAX_VALUE));
    private final Pairs<Integer> portableFactories = Pairs.at("portable-factories", "factory-id", integer(1, Integer.MAX_VALUE));
    private final Pairs<String> serializers = Pairs.at("serializers", "type-class", Values::text);
    private final Key<String> global = key(AT + "global-serializer/class-name", Values::text);
    private final Key<Boolean> globalOverridesJava = key(AT + "global-serializer/override-java-serialization", Values::flag);
    private final Items compactSerializers = Items.at(COMPACT + "serializers", "serializer");
    private final Items compactClasses = Items.at(COMPACT + "classes", "class");
    private final Key<Integer> portableVersion = key(AT + "portable-version", integer(0, Integer.MAX_VALUE));
    private final Key<String> byteOrder = key(AT + "byte-order", oneOf(List.of("BIG_ENDIAN", "LITTLE_ENDIAN")));
    private final Key<Boolean> compression = key(AT + "enable-compression", Values::flag);
    private final Key<Boolean> sharedObject = key(AT + "enable-shared-object", Values::flag);
    private final Key<Boolean> checkClassDefinitions = key(AT + "check-class-def-errors", Values::flag);
    private final Key<Boolean> overrideDefaults = key(AT + "allow-override-default-serializers", Values::flag);

    UserCodeKeys() {
        noEffect(AT, "allow-unsafe", "");
        noEffect(AT, "use-native-byte-order", "set byte-order");
        noEffect(COMPACT, "zero-config-filter", "java-serialization-filter covers Compact classes too");
    }
    // spotless:on

    private record NameKeys(Key<List<String>> classes, Key<List<String>> packages, Key<List<String>> prefixes) {
        static NameKeys at(String section) {
            Function<Node, List<String>> texts = node ->
                    Values.isOff(node) ? List.of() : listOf(text -> text).apply(node);
            return new NameKeys(
                    key(section + "class", texts), key(section + "package", texts), key(section + "prefix", texts));
        }

        Names read(Block root) {
            return new Names(
                    root.get(classes, List.of()), root.get(packages, List.of()), root.get(prefixes, List.of()));
        }

        void write(Names names, BiConsumer<Key<?>, Object> put) {
            putUnlessEmpty(classes, names.classes(), put);
            putUnlessEmpty(packages, names.packages(), put);
            putUnlessEmpty(prefixes, names.prefixes(), put);
        }
    }

    /** A list whose items name a class and what it serves. */
    private record Pairs<T>(Key<Void> items, Key<T> subject, Key<String> className) {
        static <T> Pairs<T> at(String list, String subject, Function<Node, T> reader) {
            String item = AT + list + "/-";
            return new Pairs<>(
                    blocks(item), key(item + "/" + subject, reader), key(item + "/class-name", Values::text));
        }

        Map<T, String> read(Block root, Problems problems) {
            Map<T, String> pairs = new LinkedHashMap<>();
            for (Block item : root.blocks(items)) {
                T served = item.find(subject);
                if (!item.has(subject) || !item.has(className)) {
                    problems.error(item.place, "needs both " + subject.name() + " and class-name");
                } else if (served != null && pairs.put(served, item.get(className, "")) != null) {
                    problems.error(item.placeOf(subject), served + " is listed twice; remove one");
                }
            }
            return pairs;
        }

        void write(Map<T, String> pairs, BiConsumer<Key<?>, Object> put) {
            List<Map<String, Object>> list = new ArrayList<>();
            pairs.forEach(
                    (served, name) -> list.add(new TreeMap<>(Map.of(subject.name(), served, className.name(), name))));
            putUnlessEmpty(items, list, put);
        }
    }

    /** A list whose items name a class. */
    private record Items(Key<Void> items, Key<String> className) {
        static Items at(String list, String name) {
            return new Items(blocks(list + "/-"), key(list + "/-/" + name, Values::text));
        }

        List<String> read(Block root) {
            return root.blocks(items).stream()
                    .flatMap(item -> Stream.ofNullable(item.find(className)))
                    .toList();
        }

        void write(List<String> names, BiConsumer<Key<?>, Object> put) {
            putUnlessEmpty(
                    items,
                    names.stream().map(name -> Map.of(className.name(), name)).toList(),
                    put);
        }
    }

    UserCodeConfig read(Block root, Problems problems) {
        UserCodeConfig config = new UserCodeConfig(
                root.find(directory),
                root.get(threads, DEFAULT_THREADS),
                new AllowList(root.get(defaultsDisabled, false), allowed.read(root), denied.read(root)),
                new Serializers(
                        dataFactories.read(root, problems),
                        portableFactories.read(root, problems),
                        serializers.read(root, problems),
                        root.find(global),
                        compactSerializers.read(root),
                        compactClasses.read(root)),
                new Options(
                        root.get(portableVersion, 0),
                        root.get(byteOrder, "").equals("LITTLE_ENDIAN"),
                        root.get(compression, false),
                        root.get(sharedObject, true),
                        root.get(checkClassDefinitions, true),
                        root.get(overrideDefaults, false),
                        root.get(globalOverridesJava, false)));
        Problems.Place unused = root.firstPlaceUnder(AT);
        if (!root.has(directory) && unused != null) {
            problems.ignoreKey(
                    unused, "has no effect, like all of serialization, without " + UserCodeConfig.DIRECTORY_KEY);
        }
        return config;
    }

    void write(UserCodeConfig config, BiConsumer<Key<?>, Object> put) {
        if (config.directory() == null) {
            return;
        }
        put.accept(directory, config.directory().toString());
        put.accept(threads, config.threads());
        put.accept(defaultsDisabled, config.allowList().defaultsDisabled());
        allowed.write(config.allowList().allowed(), put);
        denied.write(config.allowList().denied(), put);
        Serializers classes = config.serializers();
        Options options = config.options();
        dataFactories.write(classes.dataSerializableFactories(), put);
        portableFactories.write(classes.portableFactories(), put);
        serializers.write(classes.byType(), put);
        if (classes.global() != null) {
            put.accept(global, classes.global());
            put.accept(globalOverridesJava, options.globalOverridesJava());
        }
        compactSerializers.write(classes.compactSerializers(), put);
        compactClasses.write(classes.compactClasses(), put);
        put.accept(portableVersion, options.portableVersion());
        put.accept(byteOrder, options.littleEndian() ? "LITTLE_ENDIAN" : "BIG_ENDIAN");
        put.accept(compression, options.compression());
        put.accept(sharedObject, options.sharedObject());
        put.accept(checkClassDefinitions, options.checkClassDefinitions());
        put.accept(overrideDefaults, options.overrideDefaultSerializers());
    }

    private static void putUnlessEmpty(Key<?> key, List<?> list, BiConsumer<Key<?>, Object> put) {
        if (!list.isEmpty()) {
            put.accept(key, new ArrayList<>(list));
        }
    }
}
