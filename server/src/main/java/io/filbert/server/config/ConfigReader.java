package io.filbert.server.config;

import io.filbert.server.config.Problems.Place;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Finds and reads a member's file. Every method throws {@link ConfigException} with all the mistakes it found. */
public final class ConfigReader {
    static final String CONFIG_PROPERTY = "hazelcast.config";

    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final List<String> DEFAULT_NAMES =
            List.of("filbert.yaml", "filbert.yml", "hazelcast.yaml", "hazelcast.yml", "hazelcast.xml");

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
            return directory.resolve(named);
        }
        return DEFAULT_NAMES.stream()
                .map(directory::resolve)
                .filter(Files::exists)
                .findFirst()
                .orElse(null);
    }

    /** Reads the file, or only the system properties if there is none, and checks that its memory is there. */
    public static Result read(@Nullable Path file, Map<String, String> systemProperties) {
        return file == null
                ? read("<defaults>", "filbert:", systemProperties)
                : read(file.toString(), textOf(file), systemProperties, true);
    }

    /** Reads text, whose directories and memory nodes need not exist. */
    static Result read(String fileName, String yaml, Map<String, String> systemProperties) {
        return read(fileName, yaml, systemProperties, false);
    }

    private static Result read(String fileName, String yaml, Map<String, String> systemProperties, boolean checkHeap) {
        Problems problems = new Problems(fileName);
        KeyWalker walker = new KeyWalker(problems);
        if (yaml.stripLeading().startsWith("<")) {
            problems.error(new Place(1, ""), "XML is not supported; write the same keys as YAML");
        } else {
            parse(yaml, walker, problems);
        }
        walker.readSystemProperties(systemProperties);
        MemberConfig config = new ConfigBuilder(walker.root(), problems).build();
        if (checkHeap) {
            HeapCheck.run(config.memory().heap(), walker.root(), problems);
        }
        return new Result(config, problems.warningsOrThrow());
    }

    private static void parse(String yaml, KeyWalker walker, Problems problems) {
        LoadSettings settings =
                LoadSettings.builder().setSchema(new CoreSchema()).build();
        try {
            walker.readDocument(new Compose(settings).composeString(yaml).orElse(null));
        } catch (MarkedYamlEngineException e) {
            int line = e.getProblemMark().map(mark -> mark.getLine() + 1).orElse(1);
            String context = e.getContext() == null || e.getContext().isEmpty() ? "" : e.getContext() + ", ";
            String source = yaml.lines().skip(line - 1).findFirst().orElse("");
            problems.error(
                    new Place(line, ""),
                    "not valid YAML (" + context + e.getProblem() + "); " + syntaxAdvice(context, source));
        } catch (YamlEngineException e) {
            problems.error(new Place(1, ""), "not valid YAML: " + e.getMessage());
        } catch (StackOverflowError e) {
            problems.error(new Place(1, ""), "not valid YAML: it is nested too deeply");
        }
    }

    private static String syntaxAdvice(String context, String line) {
        if (context.contains("single document")) {
            return "keep one document, and remove this --- line";
        }
        if (line.contains("\t")) {
            return "use spaces, not tabs";
        }
        if (line.contains("*") || line.contains("]:")) {
            return "put quotes around a name that starts with * and around CPU sets";
        }
        return "check the indentation, colons and quotes on this line and the one before";
    }

    private static String textOf(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw new ConfigException(file + ": larger than 1 MiB; is it the right file?");
            }
            StringWriter text = new StringWriter();
            new YamlUnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
            return text.toString();
        } catch (NoSuchFileException e) {
            throw new ConfigException(file + ": no such file");
        } catch (AccessDeniedException e) {
            throw new ConfigException(file + ": permission denied");
        } catch (CharacterCodingException e) {
            throw new ConfigException(file + ": not UTF-8 text; save it as UTF-8");
        } catch (IOException e) {
            throw new ConfigException(file + ": cannot be read: " + e.getMessage());
        }
    }
}
