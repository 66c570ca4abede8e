package io.filbert.server.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The operator's classes, and how objects of them are read and written.
 *
 * @param directory null if there are none; nothing else then has an effect
 * @param threads for calls on one key; calls on many get as many again, and so does the store of each map
 * @param writeBehindCapacity the writes of one map that may wait in the partitions of one member
 */
public record UserCodeConfig(
        @Nullable Path directory,
        int threads,
        int writeBehindCapacity,
        AllowList allowList,
        Serializers serializers,
        Options options) {
    /** The setting that errors name. */
    public static final String DIRECTORY_KEY = "user-code.directory";

    /** Classes by name, by package, and by the start of their name. */
    public record Names(List<String> classes, List<String> packages, List<String> prefixes) {
        boolean contains(String className) {
            return classes.contains(className)
                    || packages.contains(className.substring(0, Math.max(0, className.lastIndexOf('.'))))
                    || prefixes.stream().anyMatch(className::startsWith);
        }
    }

    /** The classes that serialized data may name. */
    public record AllowList(boolean defaultsDisabled, Names allowed, Names denied) {
        public static final String KEY = "serialization.java-serialization-filter";

        /**
         * Values, and the parts of queries. Hazelcast's own default admits all of java and javax, where known attack
         * chains begin.
         */
        private static final Names DEFAULTS = new Names(
                List.of(
                        "java.lang.invoke.SerializedLambda",
                        "java.net.URI",
                        "java.sql.Date",
                        "java.sql.Time",
                        "java.sql.Timestamp",
                        "javax.cache.configuration.FactoryBuilder$ClassFactory",
                        "javax.cache.configuration.FactoryBuilder$SingletonFactory",
                        "com.hazelcast.cache.HazelcastExpiryPolicy",
                        "com.hazelcast.core.EntryEventType",
                        "com.hazelcast.core.HazelcastJsonValue",
                        "com.hazelcast.internal.util.IterationType",
                        "com.hazelcast.partition.PartitionAwareKey",
                        "com.hazelcast.query.impl.PredicateBuilderImpl",
                        "com.hazelcast.spring.cache.HazelcastCache$NullDataSerializable"),
                List.of(
                        "java.lang",
                        "java.math",
                        "java.util",
                        "javax.cache.expiry",
                        "com.hazelcast.aggregation.impl",
                        "com.hazelcast.function",
                        "com.hazelcast.projection.impl"),
                List.of("java.time.", "java.util.concurrent.", "com.hazelcast.query.impl.predicates."));

        public boolean allows(String className) {
            return allows(className, name -> false);
        }

        /** {@code own} says which classes join the defaults. */
        public boolean allows(String className, Predicate<String> own) {
            return !denied.contains(className)
                    && (allowed.contains(className)
                            || (!defaultsDisabled && (DEFAULTS.contains(className) || own.test(className))));
        }
    }

    /**
     * The names of classes that read and write others.
     *
     * @param byType by the name of the class that they serialize
     */
    public record Serializers(
            Map<Integer, String> dataSerializableFactories,
            Map<Integer, String> portableFactories,
            Map<String, String> byType,
            @Nullable String global,
            List<String> compactSerializers,
            List<String> compactClasses) {
        public boolean isEmpty() {
            return equals(new Serializers(Map.of(), Map.of(), Map.of(), null, List.of(), List.of()));
        }
    }

    /** Hazelcast's switches of the same names. */
    public record Options(
            int portableVersion,
            boolean littleEndian,
            boolean compression,
            boolean sharedObject,
            boolean checkClassDefinitions,
            boolean overrideDefaultSerializers,
            boolean globalOverridesJava) {}
}
