package io.filbert.query.predicate;

import io.filbert.query.read.AttributePath;
import io.filbert.query.value.Errors;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the nodes of one predicate, whether it came as objects or as SQL, and keeps it within the limits. */
public final class NodeFactory {
    public static final Node TRUE = new Node.All(List.of());
    static final Node FALSE = new Node.Any(List.of());

    private static final int MAX_DEPTH = 128;
    private static final int MAX_NODES = 10_000;
    private static final int MAX_OPERANDS = 100_000;

    private final Function<@Nullable String, AttributePath> paths;
    private final boolean rewritesNot;
    private int depth;
    private int nodes;

    public NodeFactory(Function<@Nullable String, AttributePath> paths, boolean rewritesNot) {
        this.paths = paths;
        this.rewritesNot = rewritesNot;
    }

    static int checkOperands(int count) {
        if (count > MAX_OPERANDS) {
            throw Errors.invalid("IN may have " + MAX_OPERANDS + " values");
        }
        return count;
    }

    /** Parses one level further down. */
    Node nested(Supplier<Node> parser) {
        if (++depth > MAX_DEPTH || ++nodes > MAX_NODES) {
            throw Errors.invalid("A predicate may have " + MAX_NODES + " parts, nested " + MAX_DEPTH + " deep");
        }
        Node node = parser.get();
        depth--;
        return node;
    }

    Node all(List<Node> parts) {
        return parts.size() == 1
                ? parts.get(0)
                : new Node.All(parts.stream()
                        .flatMap(part -> part instanceof Node.All all ? all.parts().stream() : Stream.of(part))
                        .toList());
    }

    Node any(List<Node> parts) {
        return parts.size() == 1 ? parts.get(0) : new Node.Any(List.copyOf(parts));
    }

    Node not(Node part) {
        return rewritesNot ? part.negate() : new Node.Not(part);
    }

    Node equal(@Nullable String attribute, @Nullable Object operand) {
        return in(attribute, Collections.singletonList(operand));
    }

    Node in(@Nullable String attribute, List<@Nullable Object> operands) {
        List<@Nullable Object> plain = new ArrayList<>();
        operands.forEach(operand -> plain.add(operand == null ? null : plain(operand)));
        return new OneOf(paths.apply(attribute), plain);
    }

    Node compare(@Nullable String attribute, @Nullable Object operand, boolean orEqual, boolean less) {
        return new Range(paths.apply(attribute), less ? null : plain(operand), less ? plain(operand) : null, orEqual);
    }

    Node between(@Nullable String attribute, @Nullable Object from, @Nullable Object to) {
        return new Range(paths.apply(attribute), plain(from), plain(to), true);
    }

    Node like(@Nullable String attribute, @Nullable String pattern, boolean ignoresCase) {
        return pattern == null ? equal(attribute, null) : new Like(paths.apply(attribute), pattern, ignoresCase);
    }

    Node regex(@Nullable String attribute, @Nullable String pattern) {
        return pattern == null ? equal(attribute, null) : new Regex(paths.apply(attribute), pattern);
    }

    /** Enums compare as their names. */
    private static Object plain(@Nullable Object operand) {
        if (operand == null) {
            throw Errors.invalid("A range cannot end at null");
        }
        return operand instanceof Enum<?> constant ? constant.toString() : operand;
    }
}
