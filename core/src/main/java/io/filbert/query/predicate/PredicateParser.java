package io.filbert.query.predicate;

import io.filbert.protocol.RequestException;
import io.filbert.query.read.Input;
import io.filbert.query.value.Errors;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a serialized predicate. */
public final class PredicateParser {
    private static final int FACTORY = -20;
    private static final String BUILDER_CLASS = "com.hazelcast.query.impl.PredicateBuilderImpl";

    // Class ids.
    private static final int SQL = 0;
    private static final int AND = 1;
    private static final int BETWEEN = 2;
    private static final int EQUAL = 3;
    private static final int GREATER_LESS = 4;
    private static final int LIKE = 5;
    private static final int ILIKE = 6;
    private static final int IN = 7;
    private static final int INSTANCE_OF = 8;
    private static final int NOT_EQUAL = 9;
    private static final int NOT = 10;
    private static final int OR = 11;
    private static final int REGEX = 12;
    private static final int FALSE = 13;
    private static final int TRUE = 14;
    private static final int PAGING = 15;
    private static final int PARTITION = 16;
    private static final int MULTI_PARTITION = 21;

    /** The serialized keys whose partitions alone are asked, or null for all. */
    public @Nullable List<byte[]> partitionKeys;

    private final Input in;
    private final NodeFactory make;

    public PredicateParser(Input in, NodeFactory make) {
        this.in = in;
        this.make = make;
    }

    public Node parse() {
        int classId = in.builtIn(FACTORY);
        if (classId != PARTITION && classId != MULTI_PARTITION) {
            return make.nested(() -> node(classId));
        }
        partitionKeys = classId == PARTITION ? List.of(in.data()) : in.collection();
        return next();
    }

    private Node next() {
        return make.nested(() -> node(in.builtIn(FACTORY)));
    }

    private Node node(int classId) {
        return switch (classId) {
            case SQL -> SqlParser.parse(required(in.string()), make);
            case AND -> make.all(parts());
            case OR -> make.any(parts());
            case NOT -> make.not(next());
            case EQUAL -> make.equal(in.string(), in.object());
            case NOT_EQUAL -> new Node.Not(make.equal(in.string(), in.object()));
            case GREATER_LESS -> make.compare(in.string(), in.object(), in.flag(), in.flag());
            case BETWEEN -> between(in.string(), in.object(), in.object());
            case IN -> make.in(in.string(), operands());
            case LIKE, ILIKE -> make.like(in.string(), in.string(), classId == ILIKE);
            case REGEX -> make.regex(in.string(), in.string());
            case INSTANCE_OF -> new InstanceOf(required(in.string()));
            case FALSE -> NodeFactory.FALSE;
            case TRUE -> NodeFactory.TRUE;
            case Input.NOT_BUILT_IN ->
                in.named(BUILDER_CLASS) ? fromBuilder() : new Node.Custom(required(in.code("predicate")));
            case PAGING ->
                throw Errors.invalid(
                        "A paging predicate serves only keySet, values and entrySet, and cannot be nested");
            case PARTITION, MULTI_PARTITION -> throw Errors.invalid("A partition predicate cannot be nested");
            default -> throw RequestException.unsupported("the predicate with class id " + classId);
        };
    }

    /** A builder has its latest attribute and a stack of predicates, of which only the first counts. */
    private Node fromBuilder() {
        in.string();
        List<Node> stack = parts();
        if (stack.isEmpty()) {
            throw Errors.invalid("The PredicateBuilder has no condition");
        }
        return new Node.FromBuilder(stack.get(0));
    }

    private Node between(@Nullable String attribute, @Nullable Object to, @Nullable Object from) {
        return make.between(attribute, from, to);
    }

    private List<Node> parts() {
        List<Node> parts = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            parts.add(next());
        }
        return parts;
    }

    private List<@Nullable Object> operands() {
        List<@Nullable Object> operands = new ArrayList<>();
        for (int left = NodeFactory.checkOperands(in.count()); left > 0; left--) {
            operands.add(in.object());
        }
        return operands;
    }

    private static <T> T required(@Nullable T part) {
        if (part == null) {
            throw Errors.invalid("A part of the predicate is null");
        }
        return part;
    }
}
