package io.filbert.client.internal.serial;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The classes that Java serialization may read without a setting. Reading them runs no code but their own and their items' {@code hashCode}. */
final class HarmlessClasses {
    /** Collections ask for arrays of {@code Object} and {@code Map.Entry}. */
    private static final Set<Class<?>> VALUES = Set.of(
            String.class,
            Boolean.class,
            Character.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            Number.class,
            BigInteger.class,
            BigDecimal.class,
            UUID.class,
            Date.class,
            Enum.class,
            Object.class,
            Map.Entry.class);

    /** None of these has a comparator. */
    private static final Pattern CONTAINERS = Pattern.compile(
            "java\\.util\\.(CollSer|ImmutableCollections\\$\\w+|Arrays\\$ArrayList|ArrayList|(Linked)?Hash(Set|Map)"
                    + "|Collections\\$(Empty|Singleton|Unmodifiable)(Collection|List|RandomAccessList|Set|Map))");

    private static final Pattern OTHERS = Pattern.compile(
            "java\\.time\\.\\w+|org\\.springframework\\.cache\\.(interceptor\\.SimpleKey|support\\.NullValue)");

    private static final ClassValue<Boolean> ALL = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return type.isPrimitive()
                    || type.isEnum()
                    || VALUES.contains(type)
                    || CONTAINERS.matcher(type.getName()).matches()
                    || OTHERS.matcher(type.getName()).matches();
        }
    };

    private HarmlessClasses() {}

    static boolean has(Class<?> type) {
        return ALL.get(type);
    }

    static boolean isContainer(@Nullable Object object) {
        return (object instanceof Collection || object instanceof Map) && has(object.getClass());
    }

    /** What one of these containers or an array holds, and nothing for any other object. */
    static Stream<?> itemsOf(@Nullable Object object) {
        if (object instanceof Object[] array) {
            return Arrays.stream(array);
        }
        if (object == null || !isContainer(object)) {
            return Stream.empty();
        }
        return object instanceof Map<?, ?> map
                ? Stream.concat(map.keySet().stream(), map.values().stream())
                : ((Collection<?>) object).stream();
    }
}
