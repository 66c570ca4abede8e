package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.blocks;
import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Keys.noEffect;
import static io.filbert.server.config.keys.Keys.unsupported;
import static io.filbert.server.config.keys.Values.integer;
import static io.filbert.server.config.keys.Values.listOf;
import static io.filbert.server.config.keys.Values.oneOf;

import io.filbert.server.config.UserCodeConfig;
import io.filbert.server.config.UserCodeConfig.AllowList;
import io.filbert.server.config.UserCodeConfig.Names;
import io.filbert.server.config.UserCodeConfig.Options;
import io.filbert.server.config.UserCodeConfig.Serializers;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.nodes.Node;

/** The keys under {@code user-code} and {@code serialization}, and their meaning. */
final class UserCodeKeys {
    private static final String AT = "serialization/";
    private static final String FILTER = AT + "java-serialization-filter/";
    private static final String COMPACT = AT + "compact-serialization/";
    private static final int DEFAULT_THREADS = 32;
    private static final int DEFAULT_WRITE_BEHIND_CAPACITY = 1_000_000;

    // spotless:off
    private final ConfigKey<Path> directory = key("user-code/directory", Values::path);
    private final ConfigKey<Integer> threads = key("user-code/threads", integer(1, 4096));
    private final ConfigKey<Integer> writeBehindCapacity = key("properties/hazelcast.map.write.behind.queue.capacity", integer(1, Integer.MAX_VALUE));
    private final ConfigKey<Boolean> defaultsDisabled = key(FILTER + "defaults-disabled", Values::flag);
    private final NameKeys allowed = NameKeys.at(FILTER + "whitelist/");
    private final NameKeys denied = NameKeys.at(FILTER + "blacklist/");
    private final Pairs<Integer> dataFactories = Pairs.at("data-serializable-factories", "factory-id", integer(1, Integer.MAX_VALUE));
    private final Pairs<Integer> portableFactories = Pairs.at("portable-factories", "factory-id", integer(1, Integer.MAX_VALUE));
    private final Pairs<String> serializers = Pairs.at("serializers", "type-class", Values::text);
    private final ConfigKey<String> global = key(AT + "global-serializer/class-name", Values::text);
    private final ConfigKey<Boolean> globalOverridesJava = key(AT + "global-serializer/override-java-serialization", Values::flag);
    private final Items compactSerializers = Items.at(COMPACT + "serializers", "serializer");
    private final Items compactClasses = Items.at(COMPACT + "classes", "class");
    private final ConfigKey<Integer> portableVersion = key(AT + "portable-version", integer(0, Integer.MAX_VALUE));
    private final ConfigKey<String> byteOrder = key(AT + "byte-order", oneOf(List.of("BIG_ENDIAN", "LITTLE_ENDIAN")));
    private final ConfigKey<Boolean> nativeOrder = key(AT + "use-native-byte-order", Values::flag);
    private final ConfigKey<Boolean> compression = key(AT + "enable-compression", Values::flag);
    private final ConfigKey<Boolean> sharedObject = key(AT + "enable-shared-object", Values::flag);
    private final ConfigKey<Boolean> checkClassDefinitions = key(AT + "check-class-def-errors", Values::flag);
    private final ConfigKey<Boolean> overrideDefaults = key(AT + "allow-override-default-serializers", Values::flag);

    UserCodeKeys() {
        noEffect(AT, "allow-unsafe", "");
        noEffect(COMPACT, "enabled", "Compact is always on");
        unsupported(COMPACT, "registered-classes", "list them under serializers and classes, as since Hazelcast 5.2");
        noEffect(COMPACT, "zero-config-filter", "java-serialization-filter covers Compact classes too");
    }
    // spotless:on

    private record NameKeys(
            ConfigKey<List<String>> classes, ConfigKey<List<String>> packages, ConfigKey<List<String>> prefixes) {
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

        void write(Names names, ConfigWriter out) {
            out.put(classes, names.classes());
            out.put(packages, names.packages());
            out.put(prefixes, names.prefixes());
        }
    }

    /** A list whose items name a class and what it serves. */
    private record Pairs<T>(ConfigKey<Void> items, ConfigKey<T> subject, ConfigKey<String> className) {
        static <T> Pairs<T> at(String list, String subject, Function<Node, T> reader) {
            String item = AT + list + "/-";
            return new Pairs<>(
                    blocks(item), key(item + "/" + subject, reader), key(item + "/class-name", Values::text));
        }

        Map<T, String> read(Block root) {
            Map<T, String> pairs = new LinkedHashMap<>();
            for (Block item : root.blocks(items)) {
                T served = item.find(subject);
                if (!item.has(subject) || !item.has(className)) {
                    item.error("needs both " + subject.name() + " and class-name");
                } else if (served != null && pairs.put(served, item.get(className, "")) != null) {
                    item.error(subject, served + " is listed twice; remove one");
                }
            }
            return pairs;
        }

        void write(Map<T, String> pairs, ConfigWriter out) {
            List<Map<String, Object>> list = new ArrayList<>();
            pairs.forEach(
                    (served, name) -> list.add(new TreeMap<>(Map.of(subject.name(), served, className.name(), name))));
            out.put(items, list);
        }
    }

    /** A list whose items name a class. */
    private record Items(ConfigKey<Void> items, ConfigKey<String> className) {
        static Items at(String list, String name) {
            return new Items(blocks(list + "/-"), key(list + "/-/" + name, Values::text));
        }

        List<String> read(Block root) {
            return root.blocks(items).stream()
                    .flatMap(item -> Stream.ofNullable(item.find(className)))
                    .toList();
        }

        void write(List<String> names, ConfigWriter out) {
            out.put(
                    items,
                    names.stream().map(name -> Map.of(className.name(), name)).toList());
        }
    }

    /** Whether the member has classes to run. */
    boolean isOn(Block root) {
        return root.has(directory) || root.application != null;
    }

    UserCodeConfig read(Block root) {
        UserCodeConfig config = new UserCodeConfig(
                root.find(directory),
                root.get(threads, DEFAULT_THREADS),
                root.get(writeBehindCapacity, DEFAULT_WRITE_BEHIND_CAPACITY),
                new AllowList(root.get(defaultsDisabled, false), allowed.read(root), denied.read(root)),
                new Serializers(
                        dataFactories.read(root),
                        portableFactories.read(root),
                        serializers.read(root),
                        root.find(global),
                        compactSerializers.read(root),
                        compactClasses.read(root)),
                new Options(
                        root.get(portableVersion, 0),
                        root.get(nativeOrder, false)
                                ? ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN)
                                : root.get(byteOrder, "").equals("LITTLE_ENDIAN"),
                        root.get(compression, false),
                        root.get(sharedObject, true),
                        root.get(checkClassDefinitions, true),
                        root.get(overrideDefaults, false),
                        root.get(globalOverridesJava, false)));
        Problems.Place unused = root.firstPlaceUnder(AT);
        if (!isOn(root) && unused != null) {
            root.problems.ignoreKey(
                    unused, "has no effect, like all of serialization, without " + UserCodeConfig.DIRECTORY_KEY);
        }
        return config;
    }

    void write(UserCodeConfig config, ConfigWriter out) {
        if (config.directory() == null) {
            return;
        }
        out.put(directory, config.directory());
        out.put(threads, config.threads());
        out.put(writeBehindCapacity, config.writeBehindCapacity());
        out.put(defaultsDisabled, config.allowList().defaultsDisabled());
        allowed.write(config.allowList().allowed(), out);
        denied.write(config.allowList().denied(), out);
        Serializers classes = config.serializers();
        Options options = config.options();
        dataFactories.write(classes.dataSerializableFactories(), out);
        portableFactories.write(classes.portableFactories(), out);
        serializers.write(classes.byType(), out);
        if (classes.global() != null) {
            out.put(global, classes.global());
            out.put(globalOverridesJava, options.globalOverridesJava());
        }
        compactSerializers.write(classes.compactSerializers(), out);
        compactClasses.write(classes.compactClasses(), out);
        out.put(portableVersion, options.portableVersion());
        out.put(byteOrder, options.littleEndian() ? "LITTLE_ENDIAN" : "BIG_ENDIAN");
        out.put(compression, options.compression());
        out.put(sharedObject, options.sharedObject());
        out.put(checkClassDefinitions, options.checkClassDefinitions());
        out.put(overrideDefaults, options.overrideDefaultSerializers());
    }
}
