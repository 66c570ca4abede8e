package io.filbert.server.config;

import io.filbert.map.MergePolicy;
import io.filbert.map.eviction.Eviction;
import io.filbert.wire.Tag;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a cache has beside the settings of every {@link BlockConfig}. The catalog holds it in this form, so a new component goes
 * at the end.
 *
 * @param uri of the cache manager that created it; empty for a block
 * @param objectFormat whether values are compared as objects, though they are stored as bytes like all others
 * @param listeners those that every client registers when it gets the cache
 */
public record CacheConfig(
        String keyType,
        String valueType,
        String uri,
        Eviction eviction,
        MergePolicy mergePolicy,
        boolean objectFormat,
        boolean managementEnabled,
        boolean readThrough,
        boolean writeThrough,
        @Nullable Source loader,
        @Nullable Source writer,
        Source expiry,
        List<Source> listeners) {
    public static final String ANY_TYPE = "java.lang.Object";

    /** Hazelcast's name for {@link Eviction.Limit#PER_NODE}. */
    public static final String ENTRY_COUNT = "ENTRY_COUNT";

    /** The values of {@code max-size-policy}. */
    public static final List<String> SIZE_POLICIES = List.of(
            ENTRY_COUNT,
            "USED_NATIVE_MEMORY_SIZE",
            "USED_NATIVE_MEMORY_PERCENTAGE",
            "FREE_NATIVE_MEMORY_SIZE",
            "FREE_NATIVE_MEMORY_PERCENTAGE");

    public static final CacheConfig DEFAULT = new CacheConfig(
            ANY_TYPE,
            ANY_TYPE,
            "",
            new Eviction(Eviction.Policy.LRU, Eviction.Limit.PER_NODE, 10_000),
            MergePolicy.PUT_IF_ABSENT,
            false,
            false,
            false,
            false,
            null,
            null,
            new Source.Timed(PolicyType.ETERNAL, 0, TimeUnit.SECONDS),
            List.of());

    /** The standard expiry policies, in the order of their numbers in the protocol. */
    public enum PolicyType {
        CREATED,
        MODIFIED,
        ACCESSED,
        TOUCHED,
        ETERNAL
    }

    /** Where a loader, a writer, an expiry policy or a listener comes from. */
    public sealed interface Source {
        /** A factory, or a listener's configuration, as a client has sent it. */
        @Tag(1)
        record Serialized(ByteBuffer data) implements Source {
            public byte[] bytes() {
                byte[] bytes = new byte[data.remaining()];
                data.duplicate().get(bytes);
                return bytes;
            }

            /** It may hold a password. */
            @Override
            public String toString() {
                return data.remaining() + " serialized bytes";
            }
        }

        @Tag(2)
        record FactoryClass(String name) implements Source {}

        /** The class of the loader or the writer itself. */
        @Tag(3)
        record InstanceClass(String name) implements Source {}

        @Tag(4)
        record Timed(PolicyType type, long amount, TimeUnit unit) implements Source {
            /** JCache has no unit below a millisecond. */
            public static final List<TimeUnit> UNITS =
                    List.of(TimeUnit.MILLISECONDS, TimeUnit.SECONDS, TimeUnit.MINUTES, TimeUnit.HOURS, TimeUnit.DAYS);

            public Timed {
                if (amount < 0 || !UNITS.contains(unit)) {
                    throw new IllegalArgumentException("An expiry policy cannot last " + amount + " " + unit);
                }
            }
        }

        /** The classes of a listener's factory and, unless it is empty, of its filter's. */
        @Tag(5)
        record ListenerClasses(String factory, String filterFactory, boolean oldValueRequired, boolean synchronous)
                implements Source {}

        /** Whether only a member that has the classes can tell clients of it. */
        default boolean namesClasses() {
            return !(this instanceof Serialized || this instanceof Timed);
        }
    }

    public CacheConfig {
        listeners = List.copyOf(listeners);
    }

    public static Eviction.Limit limitOf(String sizePolicy) {
        return sizePolicy.equals(ENTRY_COUNT) ? Eviction.Limit.PER_NODE : Eviction.Limit.valueOf(sizePolicy);
    }

    public String sizePolicy() {
        return eviction.limit() == Eviction.Limit.PER_NODE
                ? ENTRY_COUNT
                : eviction.limit().name();
    }

    public Stream<Source> sources() {
        return Stream.concat(Stream.of(loader, writer, expiry).filter(Objects::nonNull), listeners.stream());
    }

    public CacheConfig withManagement(boolean enabled) {
        return new CacheConfig(
                keyType,
                valueType,
                uri,
                eviction,
                mergePolicy,
                objectFormat,
                enabled,
                readThrough,
                writeThrough,
                loader,
                writer,
                expiry,
                listeners);
    }

    /** Its values by their keys in a block, for telling two apart. */
    public Map<String, Object> keys() {
        Map<String, Object> keys = new TreeMap<>();
        keys.put("key-type", keyType);
        keys.put("value-type", valueType);
        keys.put("eviction.eviction-policy", eviction.policy());
        keys.put("eviction.max-size-policy", sizePolicy());
        keys.put("eviction.size", eviction.size());
        keys.put("merge-policy", mergePolicy.className());
        keys.put("in-memory-format", objectFormat ? "OBJECT" : "BINARY");
        keys.put("management-enabled", managementEnabled);
        keys.put("read-through", readThrough);
        keys.put("write-through", writeThrough);
        keys.put("cache-loader", Objects.toString(loader, "absent"));
        keys.put("cache-writer", Objects.toString(writer, "absent"));
        keys.put("expiry-policy-factory", expiry);
        keys.put("cache-entry-listeners", listeners);
        return keys;
    }
}
