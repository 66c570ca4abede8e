package io.filbert.client.internal.serial;

import io.filbert.client.serialization.Serializer;
import java.util.List;
import java.util.Map;

/** What the builder says about serialization. */
public record SerialSettings(
        Map<Class<?>, Serializer<?>> serializers,
        Map<Class<?>, String> compactNames,
        List<String> allowedClasses,
        ClassLoader classLoader) {}
