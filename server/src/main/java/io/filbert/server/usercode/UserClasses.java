package io.filbert.server.usercode;

import static java.util.Objects.requireNonNull;

import io.filbert.protocol.RequestException;
import io.filbert.protocol.Schema;
import io.filbert.server.StartupException;
import io.filbert.server.config.Application;
import io.filbert.server.config.CacheConfig;
import io.filbert.server.config.MapConfig;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.UserCodeConfig;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The operator's classes, if there are any, and the threads on which they run. Thread-safe. */
public final class UserClasses implements AutoCloseable {
    private static final String HAZELCAST_CLASS = "com/hazelcast/map/EntryProcessor.class";

    /** What queries and listeners may have copied to the Java heap for user code. A step that crosses it still ends. */
    private static final long MAX_COPIED_BYTES = 64 << 20;

    private final AtomicLong copiedBytes = new AtomicLong();
    private final Adapter.SchemaStore schemas;
    private final @Nullable UserClassLoader loader;
    private final MemberConfig config;
    private final UserThreads forOneKey;
    private final UserThreads forManyKeys;
    private final UserThreads forStores;
    private final @Nullable StoreHost stores;

    /** An application's is opened when it is first needed, since that takes longer than all the rest of a start. */
    private volatile @Nullable Adapter adapter;

    /**
     * Loads the classes that the configuration names.
     *
     * @throws StartupException if it cannot
     */
    public UserClasses(MemberConfig config, Adapter.SchemaStore schemas) {
        this(config, schemas, null);
    }

    /** Lets a simulation stand in for the map stores in the jars. */
    public UserClasses(MemberConfig config, Adapter.SchemaStore schemas, @Nullable StoreHost otherStores) {
        this.schemas = schemas;
        this.config = config;
        loader = loaderFor(config);
        checkNamedClasses();
        ClassLoader context = loader == null ? ClassLoader.getPlatformClassLoader() : loader;
        forOneKey = new UserThreads("filbert-user", config.userCode().threads(), context);
        forManyKeys = new UserThreads("filbert-user-bulk", config.userCode().threads(), context);
        forStores = new UserThreads("filbert-store", context);
        stores = loader == null ? otherStores : new UserStores(this::adapter, forStores);
    }

    /** Throws the {@link StartupException} that starting would. */
    public static void check(MemberConfig config) {
        Adapter.SchemaStore none = new Adapter.SchemaStore() {
            @Override
            public @Nullable Schema get(long id) {
                return null;
            }

            @Override
            public void put(Schema schema) {
                throw new IllegalStateException("there is no cluster");
            }
        };
        new UserClasses(config, none).close();
    }

    public boolean isPresent() {
        return loader != null;
    }

    /** Whether the jars have a class. It is not loaded. */
    boolean has(String className) {
        return loader != null && loader.getResource(className.replace('.', '/') + ".class") != null;
    }

    /** Only for the tasks of {@link #threads}, and only if {@link #isPresent}. */
    public Adapter adapter() {
        Adapter opened = adapter;
        return opened != null ? opened : openAdapter();
    }

    /** Throws an error that names {@code subject} unless {@link #isPresent}. */
    public Callbacks callbacks(String subject) {
        if (!isPresent()) {
            throw UserErrors.missing(subject);
        }
        return adapter().callbacks();
    }

    /** Calls on many keys have their own, so that they never hold up a call on one. */
    public Executor threads(boolean manyKeys) {
        return manyKeys ? forManyKeys : forOneKey;
    }

    /** Null without user code. */
    public @Nullable StoreHost stores() {
        return stores;
    }

    public boolean hasRoomForCopies() {
        return copiedBytes.get() < MAX_COPIED_BYTES;
    }

    /** Counts copies that are made, or with a negative number, dropped. */
    public void countCopies(long bytes) {
        copiedBytes.addAndGet(bytes);
    }

    public int threadCount() {
        return forManyKeys.getMaximumPoolSize();
    }

    /** Hazelcast's error for an object whose class is not there. Spring Session 4 falls back only on this. */
    public RequestException missing(String use, byte[] serialized) {
        return UserErrors.missing(use + " " + ClassNames.of(serialized, schemas));
    }

    /** Completed after {@link #close}, once the last call into user code has returned. */
    public CompletableFuture<Void> ended() {
        return CompletableFuture.allOf(forOneKey.ended, forManyKeys.ended, forStores.ended);
    }

    @Override
    public void close() {
        forOneKey.shutdownNow();
        forManyKeys.shutdownNow();
        forStores.shutdownNow();
        try {
            if (loader != null) {
                loader.close();
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(UserClasses.class).warn("Cannot close the jars of user code: {}", e.toString());
        }
    }

    private static URL[] jarsIn(Path directory) {
        try (Stream<Path> files = Files.list(directory)) {
            List<URL> jars = new ArrayList<>();
            for (Path file : files.sorted().toList()) {
                if (file.toString().endsWith(".jar")) {
                    jars.add(file.toUri().toURL());
                }
            }
            return jars.toArray(URL[]::new);
        } catch (IOException e) {
            throw new StartupException(UserCodeConfig.DIRECTORY_KEY + ": cannot list " + directory + ": " + e);
        }
    }

    /** Null if there is no user code. */
    private static @Nullable UserClassLoader loaderFor(MemberConfig config) {
        Path directory = config.userCode().directory();
        Application application = config.application();
        if (directory == null && (application == null || application.loader().getResource(HAZELCAST_CLASS) == null)) {
            return null;
        }
        UserClassLoader loader = new UserClassLoader(
                directory == null ? new URL[0] : jarsIn(directory),
                application == null ? ClassLoader.getPlatformClassLoader() : application.loader());
        if (loader.getResource(HAZELCAST_CLASS) == null) {
            throw new StartupException(UserCodeConfig.DIRECTORY_KEY + ": " + directory
                    + " lacks Hazelcast's jar; copy the one that your classes were built with there");
        }
        if (application == null) {
            UserThreads.boundDeserialization();
        }
        return loader;
    }

    private void checkNamedClasses() {
        List<Consumer<Adapter>> checks = new ArrayList<>();
        for (MapConfig map : config.maps().blocks().values()) {
            map.extractors().values().forEach(name -> checks.add(opened -> opened.loadExtractor(name)));
            map.listeners()
                    .forEach(listener -> checks.add(opened -> opened.callbacks().checkListener(listener)));
            Stream.ofNullable(map.mapStore()).forEach(store -> checks.add(opened -> opened.checkStore(store)));
        }
        config.blocks().values().stream()
                .flatMap(block -> Stream.ofNullable(block.cache()))
                .flatMap(CacheConfig::sources)
                .filter(CacheConfig.Source::namesClasses)
                .forEach(source -> checks.add(opened -> opened.caches().check(source)));
        if (loader == null) {
            if (config.application() != null && !checks.isEmpty()) {
                throw new StartupException("The settings name classes, which need Hazelcast's jar on the class path");
            }
        } else if (config.userCode().directory() != null
                || !checks.isEmpty()
                || !config.userCode().serializers().isEmpty()) {
            Adapter opened = adapter();
            asUserCode(() -> {
                checks.forEach(check -> check.accept(opened));
                return opened;
            });
        }
    }

    private synchronized Adapter openAdapter() {
        Adapter opened = adapter;
        if (opened == null) {
            opened = asUserCode(() -> requireNonNull(loader)
                    .loadClass(UserClassLoader.ADAPTER_PACKAGE + "HazelcastAdapter")
                    .asSubclass(Adapter.class)
                    .getConstructor(UserCodeConfig.class, Application.class, Adapter.SchemaStore.class)
                    .newInstance(config.userCode(), config.application(), schemas));
            adapter = opened;
        }
        return opened;
    }

    private Adapter asUserCode(Callable<Adapter> step) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return step.call();
        } catch (Exception | LinkageError e) {
            throw new StartupException(
                    (config.application() == null ? UserCodeConfig.DIRECTORY_KEY + ": cannot" : "Cannot")
                            + " load the configured classes: " + UserErrors.rootOf(e));
        } finally {
            thread.setContextClassLoader(before);
        }
    }
}
