package io.filbert.server.config.file;

import io.filbert.server.config.BadValue;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.keys.Keys;
import io.filbert.server.config.keys.Problems;
import io.filbert.server.config.keys.Problems.Place;
import io.filbert.server.config.keys.Spelling;
import io.filbert.server.config.keys.Values;
import io.filbert.server.config.keys.Variables;
import io.filbert.server.config.xml.XmlEncoding;
import io.filbert.server.config.xml.XmlSettings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Parses a file and those that it imports into one tree of settings. Each node remembers its own file and line. */
final class Documents {
    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final int MAX_FILES = 64;

    /** Deeper than any key. It ends the merging of aliases that refer to themselves. */
    private static final int MAX_DEPTH = 12;

    private static final String ON_CLASS_PATH = "^classpath\\*?:/*";

    private static final List<String> ROOT_NAMES = List.of("filbert", "hazelcast");

    private final Problems problems;
    private final Variables variables;
    private final @Nullable ClassLoader classPath;
    private final Set<String> seen = new HashSet<>();

    private interface Source {
        InputStream open() throws IOException;
    }

    /** {@code classPath} is the application's, if the member runs in one. */
    Documents(Problems problems, Variables variables, @Nullable ClassLoader classPath) {
        this.classPath = classPath;
        this.problems = problems;
        this.variables = variables;
    }

    /** Returns what stands under the root key, which is an empty block after a mistake. */
    Node load(String fileName, String text) {
        Node settings = text.stripLeading().startsWith("<") ? underXmlRoot(fileName, text) : underRoot(fileName, text);
        if (settings instanceof MappingNode block) {
            List<NodeTuple> imports = block.getValue().stream()
                    .filter(entry -> Values.nameOf(entry).equals("import"))
                    .toList();
            block.getValue().removeAll(imports);
            for (NodeTuple entry : imports) {
                Node value = entry.getValueNode();
                for (Node item : value instanceof SequenceNode list ? list.getValue() : List.of(value)) {
                    if (!Values.isEmpty(item)) {
                        importInto(block, fileName, item);
                    }
                }
            }
        }
        return settings;
    }

    static MappingNode emptyBlock() {
        return new MappingNode(Tag.MAP, new ArrayList<>(), FlowStyle.BLOCK);
    }

    static String textOf(Path file) {
        return textOf(file.toString(), () -> Files.newInputStream(file));
    }

    static String textOf(URL resource) {
        return textOf(resource.toString(), resource::openStream);
    }

    private static String textOf(String file, Source source) {
        try (InputStream in = source.open()) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw new ConfigException(file + ": larger than 1 MiB; is it the right file?");
            }
            Charset declared = XmlEncoding.declaredIn(bytes);
            if (declared != null) {
                return decode(file, bytes, declared);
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

    private static String decode(String file, byte[] bytes, Charset declared) {
        try {
            return declared.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new ConfigException(
                    file + ": not " + declared + " text, as it declares; save and declare it as UTF-8");
        }
    }

    private void importInto(MappingNode target, String importer, Node item) {
        Place place = Place.of(item, "import");
        try {
            String name = Values.text(item);
            URL resource = classPath != null && (name.matches(ON_CLASS_PATH + ".*") || !Files.exists(Path.of(importer)))
                    ? classPath.getResource(name.replaceFirst(ON_CLASS_PATH, ""))
                    : null;
            if (resource != null) {
                importInto(target, resource.toString(), resource.toString(), () -> textOf(resource));
            } else {
                Path file = locate(name, Path.of(importer));
                importInto(
                        target,
                        file.toString(),
                        file.toAbsolutePath().normalize().toString(),
                        () -> textOf(file));
            }
        } catch (BadValue | ConfigException | InvalidPathException e) {
            problems.error(place, String.valueOf(e.getMessage()));
        }
    }

    private void importInto(MappingNode target, String file, String identity, Supplier<String> text) {
        if (!seen.add(identity) || seen.size() > MAX_FILES) {
            throw new BadValue(file + " is imported twice, or as one of more than " + MAX_FILES + " files");
        }
        Node imported = load(file, text.get());
        if (imported instanceof MappingNode block) {
            merge(target, block, "", 0);
        } else {
            throw new BadValue(file + " has no settings under its root key");
        }
    }

    /** Hazelcast looks in the working directory, and its class path is the directory of the main file. */
    private Path locate(String name, Path importer) {
        if (name.matches(ON_CLASS_PATH + ".*")) {
            Path beside = importer.resolveSibling(name.replaceFirst(ON_CLASS_PATH, ""));
            if (!Files.exists(beside)) {
                throw new BadValue(
                        classPath != null
                                ? "'" + name + "' is not on the class path"
                                : "'" + name + "' is on your application's class path, which a member does not have;"
                                        + " copy that file to " + beside + ", or import it by its path");
            }
            return beside;
        }
        if (name.matches("(https?|jar):.*")) {
            throw new BadValue("a member reads only local files; copy '" + name + "' here, and import it by its path");
        }
        Path file = Path.of(name.replaceFirst("^file:(//)?", ""));
        return Files.exists(file) ? file : importer.resolveSibling(file);
    }

    private void merge(MappingNode target, MappingNode source, String path, int depth) {
        List<NodeTuple> before = List.copyOf(target.getValue());
        for (NodeTuple entry : source.getValue()) {
            String name = Values.nameOf(entry);
            NodeTuple earlier = before.stream()
                    .filter(other -> Values.nameOf(other).equals(name))
                    .findFirst()
                    .orElse(null);
            Node theirs = entry.getValueNode();
            if (earlier == null || Values.isEmpty(earlier.getValueNode())) {
                target.getValue().remove(earlier);
                target.getValue().add(entry);
            } else if (earlier.getValueNode() instanceof MappingNode ours
                    && theirs instanceof MappingNode block
                    && depth < MAX_DEPTH) {
                merge(ours, block, path + name + ".", depth + 1);
            } else if (earlier.getValueNode() instanceof SequenceNode ours && theirs instanceof SequenceNode list) {
                ours.getValue().addAll(list.getValue());
            } else if (!Values.isEmpty(theirs) && !isSameText(earlier.getValueNode(), theirs)) {
                Place other = Place.of(earlier.getKeyNode(), "");
                problems.error(
                        Place.of(entry.getKeyNode(), path + name),
                        "has another value at " + other.source() + ":" + other.line()
                                + "; an import cannot override, so keep one");
            }
        }
    }

    private static boolean isSameText(Node one, Node other) {
        return one instanceof ScalarNode first
                && other instanceof ScalarNode second
                && first.getValue().equals(second.getValue());
    }

    private Node underRoot(String fileName, String yaml) {
        Place start = new Place(fileName, 1, "");
        try {
            LoadSettings settings = LoadSettings.builder()
                    .setSchema(new CoreSchema())
                    .setLabel(fileName)
                    .build();
            Node document = new Compose(settings).composeString(yaml).orElse(null);
            if (document instanceof MappingNode top && !top.getValue().isEmpty()) {
                variables.replaceIn(top);
                return settingsIn(top);
            }
            problems.error(start, "no 'filbert:' or 'hazelcast:' key; start the file with one and indent the rest");
        } catch (MarkedYamlEngineException e) {
            int line = e.getProblemMark().map(mark -> mark.getLine() + 1).orElse(1);
            String context = e.getContext() == null || e.getContext().isEmpty() ? "" : e.getContext() + ", ";
            String source = yaml.lines().skip(line - 1).findFirst().orElse("");
            // The parser quotes what it has found.
            String problem = source.toLowerCase(Locale.ROOT).contains("password")
                    ? "; put the password in single quotes, and check the indentation"
                    : " (" + context + e.getProblem() + "); " + syntaxAdvice(context, source, yaml);
            problems.error(new Place(fileName, line, ""), "not valid YAML" + problem);
        } catch (YamlEngineException e) {
            problems.error(start, "not valid YAML: " + e.getMessage());
        } catch (StackOverflowError e) {
            problems.error(start, "not valid YAML: it is nested too deeply");
        }
        return emptyBlock();
    }

    private Node underXmlRoot(String fileName, String xml) {
        MappingNode settings = XmlSettings.read(
                fileName, xml, Keys.ROOT, (line, message) -> problems.error(new Place(fileName, line, ""), message));
        return settings == null ? emptyBlock() : variables.replaceIn(settings);
    }

    private Node settingsIn(MappingNode top) {
        Node settings = null;
        for (NodeTuple entry : top.getValue()) {
            String name = Values.nameOf(entry);
            Place place = Place.of(entry.getKeyNode(), name);
            if (!ROOT_NAMES.contains(name)) {
                problems.error(place, unknownAtTop(name));
            } else if (settings != null) {
                problems.error(place, "a second root key; put everything under the first");
            } else {
                settings = entry.getValueNode();
            }
        }
        return settings == null || Values.isEmpty(settings) ? emptyBlock() : settings;
    }

    private static String unknownAtTop(String name) {
        if (name.startsWith("hazelcast-client")) {
            return "this is a client's file; a member's starts with 'filbert:' or 'hazelcast:'";
        }
        String closest = Spelling.closest(name, ROOT_NAMES);
        return closest == null
                ? "not allowed at the top level; indent it under 'filbert:'"
                : "unknown key; did you mean '" + closest + "'?";
    }

    private static String syntaxAdvice(String context, String line, String yaml) {
        if (context.contains("single document")) {
            return "keep one document, and remove this --- line";
        }
        if (line.contains("\t")) {
            return "use spaces, not tabs";
        }
        int invisible = yaml.indexOf('\u00a0');
        if (invisible >= 0) {
            return "line " + yaml.substring(0, invisible + 1).lines().count()
                    + " has a no-break space, as text from a web page may; type a plain one";
        }
        if (line.contains("${")) {
            return "put quotes around a ${...} variable inside braces or brackets";
        }
        if (line.contains("*") || line.contains("]:")) {
            return "put quotes around a name that starts with * and around CPU sets";
        }
        return "check the indentation, colons and quotes on this line and the one before";
    }
}
