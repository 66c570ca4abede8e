package io.filbert.server.config;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The application in whose JVM a member runs.
 *
 * @param loader its classes are the member's user code, and its resources may be imported
 * @param owns the names of the classes that may be deserialized without being listed
 * @param small whether the defaults are those for a test: no peers, any free port, one worker and little memory
 */
public record Application(ClassLoader loader, Predicate<String> owns, boolean small, Beans beans) {

    /** What it has as objects, which no file can name. They are of Hazelcast's types, which only the adapter knows. */
    public interface Beans {
        Beans NONE = new Beans() {};

        /** A {@code SerializationConfig} that stands for the serializers and options in the settings. */
        default @Nullable Object serialization() {
            return null;
        }

        /** Whether {@link #store} stands for this class, so that it is not to be loaded. */
        default boolean hasStore(String className) {
            return false;
        }

        /** A map's store or its factory. */
        default @Nullable Object store(String map, String className) {
            return null;
        }

        /** The {@code HazelcastInstance} for user code. */
        default @Nullable Object instance() {
            return null;
        }

        /** Prepares an object that has been deserialized. */
        default Object initialize(Object object) {
            return object;
        }
    }
}
