package io.filbert.query.predicate;

import io.filbert.query.read.EntryReader;
import java.util.List;

/** A predicate, or a part of one. Immutable. */
public interface Node {
    boolean test(EntryReader reader);

    /** The opposite as Hazelcast's optimizer has it: that of {@code a < 5} is {@code a >= 5}, which no null matches. */
    default Node negate() {
        return new Not(this);
    }

    /** True if it has no parts. */
    record All(List<Node> parts) implements Node {
        @Override
        public boolean test(EntryReader reader) {
            for (int i = 0; i < parts.size(); i++) {
                if (!parts.get(i).test(reader)) {
                    return false;
                }
            }
            return true;
        }

        @Override
        public Node negate() {
            return new Any(parts.stream().map(Node::negate).toList());
        }
    }

    /** False if it has no parts. */
    record Any(List<Node> parts) implements Node {
        @Override
        public boolean test(EntryReader reader) {
            for (int i = 0; i < parts.size(); i++) {
                if (parts.get(i).test(reader)) {
                    return true;
                }
            }
            return false;
        }

        @Override
        public Node negate() {
            return new All(parts.stream().map(Node::negate).toList());
        }
    }

    record Not(Node part) implements Node {
        @Override
        public boolean test(EntryReader reader) {
            return !part.test(reader);
        }

        @Override
        public Node negate() {
            return part;
        }
    }

    /** The result of a {@code PredicateBuilder}. Hazelcast pushes no NOT from the outside into one. */
    record FromBuilder(Node part) implements Node {
        @Override
        public boolean test(EntryReader reader) {
            return part.test(reader);
        }
    }

    /** A predicate of a user's class. */
    record Custom(Object predicate) implements Node {
        @Override
        public boolean test(EntryReader reader) {
            return reader.userCode().test(reader.map(), predicate, reader.copy(true), reader.copy(false));
        }
    }
}
