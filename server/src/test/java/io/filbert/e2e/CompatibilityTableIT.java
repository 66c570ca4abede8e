package io.filbert.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.aggregation.Aggregators;
import com.hazelcast.client.impl.protocol.ClientMessage;
import com.hazelcast.client.impl.protocol.codec.MapLockCodec;
import com.hazelcast.client.impl.protocol.codec.MapPutCodec;
import com.hazelcast.client.impl.protocol.codec.holder.PagingPredicateHolder;
import com.hazelcast.config.IndexConfig;
import com.hazelcast.config.IndexType;
import com.hazelcast.internal.serialization.Data;
import com.hazelcast.internal.serialization.SerializationService;
import com.hazelcast.internal.serialization.impl.DefaultSerializationServiceBuilder;
import com.hazelcast.internal.util.IterationType;
import com.hazelcast.projection.Projections;
import com.hazelcast.query.Predicates;
import com.hazelcast.query.impl.predicates.PagingPredicateImpl;
import io.filbert.e2e.client.Append;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.RawClient;
import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.SharedMembers;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Sends every Map request that Hazelcast's jar has a codec for, and holds the answers against the manual's table. */
@EndToEnd
final class CompatibilityTableIT {
    private static final String WORKS = "Works";
    private static final String NEEDS_CLASSES = "Works with user code";
    private static final String NEEDS_LOADER = "Works with a map store";
    private static final String REFUSED = "Refused";
    private static final int SERIALIZATION_ERROR = 21;
    private static final int ILLEGAL_ARGUMENT = 23;
    private static final Pattern CODEC =
            Pattern.compile("com/hazelcast/client/impl/protocol/codec/Map(\\w+)Codec\\.class");
    private static final SerializationService SERIALIZATION = new DefaultSerializationServiceBuilder().build();
    private static final Data KEY = SERIALIZATION.toData("key");
    private static final Data VALUE = SERIALIZATION.toData("value");

    @Test
    void theTableHasEveryMessageWithItsTrueStatus() throws Exception {
        Map<String, String> found = new TreeMap<>();
        try (RawClient plain = RawClient.authenticated(SharedMembers.filbert());
                RawClient withClasses = RawClient.authenticated(Append.member())) {
            for (Map.Entry<String, Class<?>> codec : codecs().entrySet()) {
                int without = ask(plain, codec.getValue()).errorCode();
                int with = ask(withClasses, codec.getValue()).errorCode();
                found.put(codec.getKey(), status(without, with));
            }
        }
        try (Client client = Client.smart(SharedMembers.filbert())) {
            codecs().values().forEach(codec -> client.map(mapFor(codec)).destroy());
        }
        assertThat(found).hasSizeGreaterThan(70);
        assertThat(table()).containsExactlyInAnyOrderEntriesOf(found);
    }

    private static String status(int without, int with) {
        if (with == Reply.NO_ERROR && without == Reply.NO_ERROR) {
            return WORKS;
        }
        if (with == Reply.NO_ERROR && (without == SERIALIZATION_ERROR || without == Reply.UNSUPPORTED_OPERATION)) {
            return NEEDS_CLASSES;
        }
        if (with == ILLEGAL_ARGUMENT && without == with) {
            return NEEDS_LOADER;
        }
        return with == Reply.UNSUPPORTED_OPERATION && without == with ? REFUSED : "errors " + without + " and " + with;
    }

    private static Map<String, String> table() throws IOException {
        Map<String, String> statuses = new TreeMap<>();
        Files.readAllLines(Checkout.root().resolve("docs/compatibility.md")).stream()
                .dropWhile(line -> !line.equals("## Map messages"))
                .skip(1)
                .takeWhile(line -> !line.startsWith("#"))
                .filter(line -> line.startsWith("|"))
                .map(line -> line.split("\\|", -1))
                .forEach(cells -> Pattern.compile("`(\\w+)`")
                        .matcher(cells[3])
                        .results()
                        .forEach(name -> assertThat(statuses.put(name.group(1), cells[2].strip()))
                                .as("a second %s", name.group())
                                .isNull()));
        return statuses;
    }

    /** By the message's name in the protocol. */
    private static Map<String, Class<?>> codecs() throws Exception {
        Map<String, Class<?>> codecs = new TreeMap<>();
        URI location = MapPutCodec.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI();
        try (JarFile jar = new JarFile(new File(location))) {
            for (Matcher file : jar.stream()
                    .map(entry -> CODEC.matcher(entry.getName()))
                    .filter(Matcher::matches)
                    .toList()) {
                String name = file.group(1);
                codecs.put(
                        Character.toLowerCase(name.charAt(0)) + name.substring(1),
                        Class.forName(MapPutCodec.class.getPackageName() + ".Map" + name + "Codec"));
            }
        }
        return codecs;
    }

    private static String mapFor(Class<?> codec) {
        return "table-" + codec.getSimpleName();
    }

    /** Each message gets a map of its own, with one entry. */
    private static Reply ask(RawClient client, Class<?> codec) throws Exception {
        String map = mapFor(codec);
        send(client, MapPutCodec.encodeRequest(map, KEY, VALUE, 1, -1), true).requireSuccess();
        if (codec.getSimpleName().contains("Unlock")) {
            send(client, MapLockCodec.encodeRequest(map, KEY, 1, -1, 7), true).requireSuccess();
        }
        Method encoder = Stream.of(codec.getMethods())
                .filter(method -> method.getName().equals("encodeRequest"))
                .findAny()
                .orElseThrow();
        List<String> names = parameterNames(codec);
        Object[] arguments = new Object[encoder.getParameterCount()];
        Arrays.setAll(arguments, i -> argument(names.get(i), encoder.getParameterTypes()[i], codec));
        boolean keyed = !Collections.disjoint(
                        names, Set.of("key", "keys", "entries", "iterationPointers", "minSize", "function"))
                && !codec.getSimpleName().matches(".*(Listener|ExecuteOnKeys).*");
        return send(client, (ClientMessage) encoder.invoke(null, arguments), keyed);
    }

    /** A codec with more parameters than the map's name has a class with a field for each. */
    private static List<String> parameterNames(Class<?> codec) {
        return Stream.of(codec.getClasses())
                .filter(type -> type.getSimpleName().equals("RequestParameters"))
                .map(type -> Stream.of(type.getFields()).map(Field::getName).toList())
                .findAny()
                .orElse(List.of("name"));
    }

    private static Object argument(String name, Class<?> type, Class<?> codec) {
        if (type == PagingPredicateHolder.class) {
            var paging = new PagingPredicateImpl<>(10);
            paging.setIterationType(IterationType.KEY);
            return PagingPredicateHolder.of(paging, SERIALIZATION);
        }
        if (type.isPrimitive()) {
            return type == boolean.class ? (Object) false : type == int.class ? (Object) 1 : (Object) 1L;
        }
        return switch (name) {
            case "name", "id" -> mapFor(codec);
            case "names" -> List.of(mapFor(codec));
            case "key" -> KEY;
            case "keys" -> List.of(KEY);
            case "value", "testValue" -> VALUE;
            case "entries" -> codec.getSimpleName().contains("Metadata") ? List.of() : List.of(Map.entry(KEY, VALUE));
            case "iterationPointers" -> List.of(Map.entry(Integer.MAX_VALUE, -1));
            case "uuid", "registrationId" -> new UUID(1, 1);
            case "indexConfig" -> new IndexConfig(IndexType.HASH, "this");
            case "predicate" -> SERIALIZATION.toData(Predicates.equal("this", "value"));
            case "aggregator" -> SERIALIZATION.toData(Aggregators.count());
            case "projection" -> SERIALIZATION.toData(Projections.singleAttribute("this"));
            case "entryProcessor", "function", "interceptor" -> SERIALIZATION.toData(new Append("!"));
            default -> throw new AssertionError("no argument for " + name + " of " + codec);
        };
    }

    private static Reply send(RawClient client, ClientMessage request, boolean keyed) throws IOException {
        request.setPartitionId(keyed ? Wire.partitionOf(KEY.toByteArray()) : -1);
        List<Frame> frames = new ArrayList<>();
        for (ClientMessage.Frame frame = request.getStartFrame(); frame != null; frame = frame.next) {
            frames.add(Frame.of(frame.flags, frame.content));
        }
        Reply reply = client.call(frames);
        while ((reply.frames().get(0).flags() & ClientMessage.IS_EVENT_FLAG) != 0) {
            reply = client.receive();
        }
        return reply;
    }
}
