package io.filbert.embedded;

import static java.util.Objects.requireNonNull;

import io.filbert.server.config.Application;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.file.ConfigReader;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * The settings of a member in this JVM. The last call of {@link #file} or {@link #settings} supplies the text, and the
 * other methods override what that says. Mistakes are reported by {@link #start}. It is not thread-safe, and can be reused.
 */
public final class FilbertBuilder {
    private final Map<String, String> overrides = new HashMap<>();
    private final List<String> allowedPrefixes = new ArrayList<>();

    private Class<?> caller = OwnClasses.caller();
    private ClassLoader loader = Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), FilbertBuilder.class.getClassLoader());
    private String source = "<defaults>";
    private Supplier<String> text = () -> "filbert:";
    private boolean small = true;

    FilbertBuilder() {}

    /**
     * Reads a YAML or XML file as {@code filbert start} does, with its defaults and with the overrides from the environment
     * and the system properties. So the member takes port 5701 or one after it, and looks for peers on this host.
     */
    public FilbertBuilder file(Path file) {
        return read(file.toString(), () -> ConfigReader.textOf(file), false);
    }

    /** Like {@link #file(Path)}, for a resource of the application's. */
    public FilbertBuilder file(URL resource) {
        return read(resource.toString(), () -> ConfigReader.textOf(resource), false);
    }

    /**
     * Adds to the settings of {@link Filbert#start()}. The environment has no effect on them.
     *
     * @param yaml what a file has under its root key, such as <code>map: {carts: {backup-count: 2}}</code>
     */
    public FilbertBuilder settings(String yaml) {
        String file = "filbert:\n" + yaml.indent(2);
        return read("<settings>", () -> file, true);
    }

    public FilbertBuilder clusterName(String name) {
        return override("cluster-name", requireNonNull(name, "name"));
    }

    /** Takes exactly this port, or any free one for 0. */
    public FilbertBuilder port(int port) {
        return override("network.port.port", port).override("network.port.auto-increment", false);
    }

    /** The most memory that entries may take, such as {@code 2 GB}. It is taken as it is needed. */
    public FilbertBuilder capacity(String size) {
        return override("native-memory.capacity", requireNonNull(size, "size"));
    }

    /** The number of threads that serve requests. */
    public FilbertBuilder workers(int count) {
        return override("workers.count", count);
    }

    /** Where user code and imported files are found. The default is the calling thread's context class loader. */
    public FilbertBuilder classLoader(ClassLoader classes) {
        loader = requireNonNull(classes, "classes");
        return this;
    }

    /**
     * Lets the member deserialize the classes whose names start like this, such as {@code com.example.}. It does so anyway
     * for those in the class path's directories, and for the caller's own in the caller's jar.
     */
    public FilbertBuilder allowClasses(String... prefixes) {
        allowedPrefixes.addAll(List.of(prefixes));
        return this;
    }

    /**
     * Starts a member, and returns once it serves. An interrupt ends its wait for peers.
     *
     * @throws StartException if it cannot
     */
    public Filbert start() {
        return start(Application.Beans.NONE);
    }

    /**
     * Starts a cluster on free ports of loopback, and returns once it is safe. {@code ${member}} in the settings stands for
     * each member's index.
     *
     * @throws StartException if it cannot
     */
    public FilbertCluster startCluster(int members) {
        if (members < 1) {
            throw new IllegalArgumentException("A cluster needs a member, and " + members + " were asked for");
        }
        return FilbertCluster.start(copy(), members);
    }

    Filbert start(Application.Beans beans) {
        CompletableFuture<Void> loaded = Preload.begin();
        Map<String, String> properties = new HashMap<>();
        if (!small) {
            Properties system = System.getProperties();
            system.stringPropertyNames().forEach(name -> properties.put(name, system.getProperty(name, "")));
        }
        properties.putAll(overrides);
        Application application =
                new Application(loader, new OwnClasses(loader, caller, allowedPrefixes), small, beans);
        MemberConfig config;
        try {
            ConfigReader.Result read =
                    ConfigReader.read(source, text.get(), properties, small ? Map.of() : System.getenv(), application);
            read.warnings()
                    .forEach(warning -> LoggerFactory.getLogger(Filbert.class).warn("{}", warning));
            config = read.config();
        } catch (ConfigException mistakes) {
            throw new StartException(mistakes);
        }
        loaded.join();
        return new Filbert(config);
    }

    FilbertBuilder read(String name, Supplier<String> settings, boolean smallDefaults) {
        source = name;
        text = settings;
        small = smallDefaults;
        return this;
    }

    FilbertBuilder override(String key, Object value) {
        return variable("hz." + key, value);
    }

    FilbertBuilder variable(String name, Object value) {
        overrides.put(name, value.toString());
        return this;
    }

    FilbertBuilder copy() {
        FilbertBuilder copy = new FilbertBuilder().read(source, text, small).classLoader(loader);
        copy.caller = caller;
        copy.overrides.putAll(overrides);
        copy.allowedPrefixes.addAll(allowedPrefixes);
        return copy;
    }
}
