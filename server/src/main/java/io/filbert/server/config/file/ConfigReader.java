package io.filbert.server.config.file;

import io.filbert.server.config.Application;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.keys.Keys;
import io.filbert.server.config.keys.Problems;
import io.filbert.server.config.keys.SecurityBuilder;
import io.filbert.server.config.keys.Variables;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;

/** Finds and reads a member's file. Every method throws {@code ConfigException} with all the mistakes it found. */
public final class ConfigReader {
    static final String CONFIG_PROPERTY = "hazelcast.config";

    /** Set by the launcher of an unpacked distribution. */
    private static final String FALLBACK_PROPERTY = "filbert.default.config";

    /** Set by the image, where loopback would be out of everybody's reach. */
    static final String CONTAINER_VARIABLE = "FILBERT_IN_CONTAINER";

    /** Hazelcast prefers XML, so a YAML file beside that is not the one in use. */
    private static final List<String> DEFAULT_NAMES =
            List.of("filbert.yaml", "filbert.yml", "hazelcast.xml", "hazelcast.yaml", "hazelcast.yml");

    /**
     * A usable configuration.
     *
     * @param warnings one line for each key that has no effect
     */
    public record Result(MemberConfig config, List<String> warnings) {}

    private ConfigReader() {}

    /** The file that a member reads when it is given none: {@code -Dhazelcast.config}, else one in the directory. */
    public static @Nullable Path find(Path directory, Map<String, String> systemProperties) {
        String named = systemProperties.get(CONFIG_PROPERTY);
        if (named != null) {
            return directory.resolve(named.replaceFirst("^classpath:/*", ""));
        }
        return Stream.concat(DEFAULT_NAMES.stream(), Stream.ofNullable(systemProperties.get(FALLBACK_PROPERTY)))
                .map(directory::resolve)
                .filter(Files::exists)
                .findFirst()
                .orElse(null);
    }

    /** Reads the file, or only the overrides if there is none, and checks that its memory is there. */
    public static Result read(
            @Nullable Path file, Map<String, String> systemProperties, Map<String, String> environment) {
        Variables variables = new Variables(systemProperties, environment);
        return file == null
                ? read("<defaults>", "filbert:", systemProperties, environment, variables, true, null)
                : read(file.toString(), Documents.textOf(file), systemProperties, environment, variables, true, null);
    }

    /** Reads a running member's file again. Its memory is in use by now, and is not checked. */
    public static MemberConfig readAgain(
            Path file, Map<String, String> systemProperties, Map<String, String> environment) {
        Variables variables = new Variables(systemProperties, environment);
        return read(file.toString(), Documents.textOf(file), systemProperties, environment, variables, false, null)
                .config();
    }

    /** Reads the settings of a member in an application, and checks that its memory is there. */
    public static Result read(
            String source,
            String text,
            Map<String, String> properties,
            Map<String, String> environment,
            Application application) {
        return read(source, text, properties, environment, new Variables(properties, environment), true, application);
    }

    public static String textOf(Path file) {
        return Documents.textOf(file);
    }

    public static String textOf(URL resource) {
        return Documents.textOf(resource);
    }

    /** Reads text, whose directories and memory nodes need not exist. */
    public static Result read(String fileName, String yaml, Map<String, String> systemProperties) {
        return read(fileName, yaml, systemProperties, Map.of(), new Variables(systemProperties, Map.of()), false, null);
    }

    /** Reads text that holds a client's names, in which nothing is a variable. */
    static Result readVerbatim(String source, String yaml) {
        return read(source, yaml, Map.of(), Map.of(), Variables.none(), false, null);
    }

    private static Result read(
            String fileName,
            String yaml,
            Map<String, String> properties,
            Map<String, String> environment,
            Variables variables,
            boolean checkHeap,
            @Nullable Application application) {
        Problems problems = new Problems(fileName);
        Node settings = new Documents(problems, variables, application == null ? null : application.loader())
                .load(fileName, yaml);
        if (settings instanceof MappingNode block) {
            new Overrides(problems, block).apply(properties, environment, variables);
        }
        KeyWalker walker = new KeyWalker(problems, application);
        walker.readSettings(settings);
        walker.readSystemProperties(properties);
        boolean inImage = "true".equals(environment.get(CONTAINER_VARIABLE));
        if (inImage && !walker.root().has(Keys.NETWORK.bindAny)) {
            walker.root().set(Keys.NETWORK.bindAny, true);
        }
        MemberConfig config = Keys.read(walker.root());
        if (inImage) {
            SecurityBuilder.requireDecision(config, walker.root());
        }
        if (checkHeap) {
            Keys.MEMORY.check(config.memory(), config.persistence(), walker.root());
            Keys.PERSISTENCE.check(config.persistence(), walker.root());
        }
        return new Result(config, problems.warningsOrThrow());
    }
}
