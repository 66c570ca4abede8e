package io.filbert.query;

import java.util.List;

/** A predicate, or a part of one. Immutable. */
interface Node {
    boolean test(Reading reading);

    /** The opposite as Hazelcast's optimizer has it: that of {@code a < 5} is {@code a >= 5}, which no null matches. */
    default Node negate() {
        return new Not(this);
    }

    /** True if it has no parts. */
    record All(List<Node> parts) implements Node {
        @Override
        public boolean test(Reading reading) {
            for (int i = 0; i < parts.size(); i++) {
                if (!parts.get(i).test(reading)) {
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
        public boolean test(Reading reading) {
            for (int i = 0; i < parts.size(); i++) {
                if (parts.get(i).test(reading)) {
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
        public boolean test(Reading reading) {
            return !part.test(reading);
        }

        @Override
        public Node negate() {
            return part;
        }
    }

    /** A predicate of a user's class. */
    record Custom(Object predicate) implements Node {
        @Override
        public boolean test(Reading reading) {
            return reading.userCode().test(reading.map(), predicate, reading.copy(true), reading.copy(false));
        }
    }
}
