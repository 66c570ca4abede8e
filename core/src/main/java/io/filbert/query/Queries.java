package io.filbert.query;

import static java.util.Objects.requireNonNull;

import io.filbert.map.Maps;
import io.filbert.map.index.IndexSpec;
import io.filbert.protocol.Data;
import io.filbert.protocol.Schema;
import io.filbert.protocol.TypeId;
import io.filbert.query.predicate.Node;
import io.filbert.query.predicate.NodeFactory;
import io.filbert.query.predicate.PredicateParser;
import io.filbert.query.read.AttributePath;
import io.filbert.query.read.CanonicalForm;
import io.filbert.query.read.EntryReader;
import io.filbert.query.read.Input;
import io.filbert.query.read.UserCode;
import io.filbert.query.result.Aggregation;
import io.filbert.query.result.Paging;
import io.filbert.query.result.Projection;
import io.filbert.query.value.Errors;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Compiles what clients ask of a member's maps, and gives those maps their indexers. Compiling may run user code. */
public final class Queries {
    private final int partitionCount;
    private final UserCode code;
    private final boolean littleEndian;
    private final ThreadLocal<EntryReader> readers;

    /**
     * Has to be made before any map is used.
     *
     * @param littleEndian whether the operator says that the clients' data is, so that no query can read it
     * @param warnings hears of each malformed value that is read, on any thread and perhaps under a lock
     */
    public Queries(
            Maps maps,
            LongFunction<@Nullable Schema> schemas,
            UserCode code,
            boolean littleEndian,
            Consumer<String> warnings) {
        this.code = code;
        this.littleEndian = littleEndian;
        partitionCount = maps.store().partitionCount();
        readers = new ThreadLocal<>() {
            @Override
            protected EntryReader initialValue() {
                return new EntryReader(this, schemas, code, warnings);
            }
        };
        maps.indexWith((map, spec) -> new AttributeIndexer(map, spec, readers, attribute -> path(map, attribute)));
    }

    /** Checks an index's attributes, and puts them in the form by which predicates are matched to it. */
    public static IndexSpec index(boolean sorted, List<String> attributes) {
        if (attributes.isEmpty() || attributes.size() > IndexSpec.MAX_ATTRIBUTES) {
            throw Errors.invalid("An index has 1 to " + IndexSpec.MAX_ATTRIBUTES + " attributes");
        }
        List<String> names = attributes.stream()
                .map(attribute -> AttributePath.parse(attribute.strip(), name -> false).text)
                .toList();
        if (names.size() > 1
                && (Set.copyOf(names).size() < names.size()
                        || names.stream().anyMatch(name -> name.contains("[any]")))) {
            throw Errors.invalid("An index on several attributes can neither repeat one nor use [any]");
        }
        return new IndexSpec(sorted, names);
    }

    /** For calls that return a result. A null predicate matches everything. */
    public Query query(String map, byte @Nullable [] predicate) {
        return isNull(predicate)
                ? new Query(map, NodeFactory.TRUE, null, readers)
                : compile(map, requireNonNull(predicate), true);
    }

    /** For listeners, {@code removeAll} and entry processors, where Hazelcast takes a NOT literally. */
    public Query filter(String map, byte[] predicate) {
        return compile(map, predicate, false);
    }

    public Projection projection(String map, byte[] projection) {
        return parse(map, projection, "projection", in -> new Projection(map, readers, in, name -> path(map, name)));
    }

    public Aggregation aggregation(String map, byte[] aggregator) {
        return parse(map, aggregator, "aggregator", in -> Aggregation.read(map, readers, in, name -> path(map, name)));
    }

    /**
     * Begins the search for a page.
     *
     * @param predicate as given to {@link #query}
     * @param iterationType 1 sorts by value and any other by key, unless there is a comparator
     */
    public Paging paging(
            String map,
            byte @Nullable [] predicate,
            byte @Nullable [] comparator,
            int iterationType,
            int page,
            int pageSize,
            List<Paging.Anchor> anchors) {
        checkByteOrder();
        Optional<Object> order = comparator == null
                ? Optional.empty()
                : parse(map, comparator, "comparator", in -> Optional.ofNullable(in.code("comparator")));
        return new Paging(map, readers, !isNull(predicate), order.orElse(null), iterationType, page, pageSize, anchors);
    }

    /** See {@link CanonicalForm}. It is for members without user code, and may take long. */
    public byte[] canonicalForm(String map, byte[] value) {
        return CanonicalForm.of(value, readers.get().detached(map));
    }

    /** The Node.js client sends a serialized null. */
    private static boolean isNull(byte @Nullable [] predicate) {
        return predicate == null || (predicate.length == Data.HEADER_BYTES && TypeId.of(predicate) == TypeId.NULL);
    }

    private Query compile(String map, byte[] predicate, boolean rewritesNot) {
        return parse(map, predicate, "predicate", in -> {
            PredicateParser parser = new PredicateParser(in, new NodeFactory(name -> path(map, name), rewritesNot));
            Node root = parser.parse();
            List<byte[]> keys = parser.partitionKeys;
            int[] partitions = keys == null
                    ? null
                    : keys.stream()
                            .mapToInt(this::partitionOf)
                            .distinct()
                            .sorted()
                            .toArray();
            return new Query(map, root, partitions, readers);
        });
    }

    private <T> T parse(String map, byte[] data, String what, Function<Input, T> parser) {
        checkByteOrder();
        return Input.parse(data, what, readers.get().detached(map), parser);
    }

    private void checkByteOrder() {
        if (littleEndian) {
            throw Errors.littleEndian("the member's");
        }
    }

    private AttributePath path(String map, @Nullable String attribute) {
        return AttributePath.parse(attribute, name -> code.hasExtractor(map, name));
    }

    private int partitionOf(byte[] key) {
        return Data.partition(ByteBuffer.wrap(key).order(ByteOrder.LITTLE_ENDIAN), 0, key.length, partitionCount);
    }
}
