package io.filbert.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.internal.serialization.SerializationService;
import com.hazelcast.internal.serialization.impl.DefaultSerializationServiceBuilder;
import io.filbert.client.internal.serial.SerialSettings;
import io.filbert.client.internal.serial.Serialization;
import io.filbert.client.query.Aggregators;
import io.filbert.client.query.Predicate;
import io.filbert.client.query.Predicates;
import io.filbert.client.query.Projections;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Each factory method of the client has a namesake in Hazelcast, and the two serialize to the same bytes. */
final class QueryBytesTest {
    private static final SerializationService THEIRS = new DefaultSerializationServiceBuilder().build();
    private static final Serialization OURS = new Serialization(
            new SerialSettings(Map.of(), Map.of(), List.of(), QueryBytesTest.class.getClassLoader()), null);

    @TestFactory
    Stream<DynamicTest> haveHazelcastsBytes() {
        return Map.<Class<?>, Class<?>>of(
                        Predicates.class, com.hazelcast.query.Predicates.class,
                        Aggregators.class, com.hazelcast.aggregation.Aggregators.class,
                        Projections.class, com.hazelcast.projection.Projections.class)
                .entrySet()
                .stream()
                .flatMap(pair -> Stream.of(pair.getKey().getMethods())
                        // Paging and partition predicates take their form only in a request.
                        .filter(method -> Modifier.isStatic(method.getModifiers())
                                && !method.getName().endsWith("Predicate"))
                        .map(method ->
                                DynamicTest.dynamicTest(method.toString(), () -> compare(method, pair.getValue()))));
    }

    private static void compare(Method ours, Class<?> theirFactory) throws ReflectiveOperationException {
        Method theirs = Stream.of(theirFactory.getMethods())
                .filter(method -> method.getName().equals(ours.getName()))
                .filter(method -> method.getParameterCount() == ours.getParameterCount())
                .findAny()
                .orElseThrow();
        assertThat(OURS.toData(call(ours)))
                .isEqualTo(THEIRS.toData(call(theirs)).toByteArray());
    }

    private static Object call(Method factory) throws ReflectiveOperationException {
        Class<?>[] types = factory.getParameterTypes();
        return factory.invoke(
                null,
                IntStream.range(0, types.length)
                        .mapToObj(i -> argument(types[i], i))
                        .toArray());
    }

    private static Object argument(Class<?> type, int position) {
        if (type.isArray()) {
            Object[] items = (Object[]) Array.newInstance(type.componentType(), 2);
            Arrays.setAll(items, i -> argument(type.componentType(), i));
            return items;
        }
        if (type == Predicate.class) {
            return Predicates.equal("a", position);
        }
        if (type == com.hazelcast.query.Predicate.class) {
            return com.hazelcast.query.Predicates.equal("a", position);
        }
        return type == Class.class ? Number.class : type == String.class ? "text" + position : (Object) position;
    }
}
