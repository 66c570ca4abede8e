package io.filbert.server.usercode.hazelcast;

import static java.util.Objects.requireNonNullElse;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.CacheConfig;
import io.filbert.server.config.CacheConfig.Source;
import io.filbert.server.usercode.CacheCode;
import java.lang.reflect.Field;
import javax.cache.configuration.Factory;
import javax.cache.configuration.FactoryBuilder;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryEventFilter;
import javax.cache.event.CacheEntryListener;

/** Makes the factories of caches. It is loaded only when a cache needs user code, since it needs JCache's jar. */
final class JCacheAdapter implements CacheCode {
    final HazelcastAdapter objects;

    private final ClassGate gate;

    JCacheAdapter(HazelcastAdapter objects, ClassGate gate) {
        this.objects = objects;
        this.gate = gate;
    }

    @Override
    public void check(Source source) {
        if (source instanceof Source.ListenerClasses listener) {
            listenerOf(listener);
        } else {
            factoryOf(source);
        }
    }

    @Override
    public byte[] serialize(Source source) {
        return objects.serialize(
                source instanceof Source.ListenerClasses listener ? listenerOf(listener) : factoryOf(source));
    }

    @Override
    public Parts open(CacheConfig config) {
        return new CacheParts(this, config);
    }

    Factory<?> factoryOf(Source source) {
        if (source instanceof Source.FactoryClass named) {
            return newFactory(named.name());
        }
        if (source instanceof Source.InstanceClass named) {
            return FactoryBuilder.factoryOf(allowedClass(named.name()));
        }
        Factory<?> factory = objects.asCode(objects.read(((Source.Serialized) source).bytes()), Factory.class);
        if (factory instanceof FactoryBuilder.ClassFactory<?> byName) {
            // It would load its class past the gate.
            allowedClass(classNameOf(byName));
        }
        return factory;
    }

    @SuppressWarnings("unchecked") // A wrong type fails in the client, as it would with Hazelcast.
    private Object listenerOf(Source.ListenerClasses listener) {
        return new MutableCacheEntryListenerConfiguration<>(
                (Factory<CacheEntryListener<Object, Object>>) newFactory(listener.factory()),
                listener.filterFactory().isEmpty()
                        ? null
                        : (Factory<CacheEntryEventFilter<Object, Object>>) newFactory(listener.filterFactory()),
                listener.oldValueRequired(),
                listener.synchronous());
    }

    private Factory<?> newFactory(String className) {
        Class<?> type = allowedClass(className);
        if (!Factory.class.isAssignableFrom(type)) {
            throw new RequestException(
                    ErrorCode.INVALID_CONFIGURATION, className + " is no " + Factory.class.getName());
        }
        try {
            return (Factory<?>) type.getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(
                    "Cannot make a " + className + ": " + requireNonNullElse(e.getCause(), e), e);
        }
    }

    /** A client may have named it, so it passes the same gate as the names in serialized data. */
    private Class<?> allowedClass(String className) {
        try {
            return gate.loadClass(className);
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(e);
        }
    }

    private static String classNameOf(FactoryBuilder.ClassFactory<?> factory) {
        try {
            Field name = FactoryBuilder.ClassFactory.class.getDeclaredField("className");
            name.setAccessible(true);
            return String.valueOf(name.get(factory));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This version of JCache has another ClassFactory", e);
        }
    }
}
