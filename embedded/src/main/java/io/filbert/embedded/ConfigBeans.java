package io.filbert.embedded;

import com.hazelcast.config.Config;
import com.hazelcast.config.MapConfig;
import com.hazelcast.config.MapStoreConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.ManagedContext;
import io.filbert.server.config.Application;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives a member the objects in a {@link Config}, and gives its user code the application's client. Thread-safe. */
final class ConfigBeans implements Application.Beans {
    final CompletableFuture<HazelcastInstance> client = new CompletableFuture<>();

    private final @Nullable Config config;

    /** A store may be initialized while the member joins, before there can be a client. Its calls then wait for that. */
    private final Object instance = Proxy.newProxyInstance(
            HazelcastInstance.class.getClassLoader(), new Class<?>[] {HazelcastInstance.class}, this::call);

    volatile @Nullable ManagedContext context;
    volatile boolean userCodeHasCalled;

    ConfigBeans(@Nullable Config config) {
        this.config = config;
        context = config == null ? null : config.getManagedContext();
    }

    @Override
    public @Nullable Object serialization() {
        return config == null ? null : config.getSerializationConfig();
    }

    @Override
    public boolean hasStore(String className) {
        return config != null && storeAmong(config.getMapConfigs().values().stream(), className) != null;
    }

    @Override
    public @Nullable Object store(String map, String className) {
        return config == null ? null : storeAmong(Stream.of(config.findMapConfig(map)), className);
    }

    @Override
    public Object instance() {
        return instance;
    }

    @Override
    public Object initialize(Object object) {
        ManagedContext current = context;
        return current == null ? object : current.initialize(object);
    }

    private @Nullable Object call(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals") ? isInstance(arguments[0]) : method.invoke(this);
        }
        userCodeHasCalled = true;
        try {
            return method.invoke(client.get(), arguments);
        } catch (InvocationTargetException e) {
            throw Objects.requireNonNullElse(e.getCause(), e);
        }
    }

    @SuppressWarnings("ReferenceEquality") // It is what equals means for the proxy.
    private boolean isInstance(Object other) {
        return other == instance;
    }

    private static @Nullable Object storeAmong(Stream<MapConfig> maps, String className) {
        return maps.map(MapConfig::getMapStoreConfig)
                .filter(Objects::nonNull)
                .flatMap(ConfigBeans::objectsOf)
                .filter(store ->
                        ConfigText.className(store.getClass().getName()).equals(className))
                .findFirst()
                .orElse(null);
    }

    private static Stream<Object> objectsOf(MapStoreConfig store) {
        return Stream.of(store.getFactoryImplementation(), store.getImplementation())
                .filter(Objects::nonNull);
    }
}
