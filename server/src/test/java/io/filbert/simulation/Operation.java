package io.filbert.simulation;

import io.filbert.map.Write;
import io.filbert.protocol.MessageType;

/** One client call on one key. Values are unique, 0 stands for no entry, and every call returns the value it found. */
final class Operation {
    enum Kind {
        GET,
        PUT,
        REMOVE,
        REPLACE_IF_SAME
    }

    enum Outcome {
        OK,
        /** It had no effect. */
        REFUSED,
        UNKNOWN
    }

    final Kind kind;
    final int key;
    final int value;
    final int expected;
    long startNanos;
    long endNanos = Long.MAX_VALUE;
    Outcome outcome = Outcome.UNKNOWN;
    int found;

    Operation(Kind kind, int key, int value, int expected) {
        this.kind = kind;
        this.key = key;
        this.value = value;
        this.expected = expected;
    }

    /** The key's value after this call. */
    int applyTo(int current) {
        return switch (kind) {
            case GET -> current;
            case PUT -> value;
            case REMOVE -> 0;
            case REPLACE_IF_SAME -> current == expected ? value : current;
        };
    }

    /** The request that a client sends for it. */
    Call toCall(World world, long thread) {
        return toCall(world, world.mapNameOf(key), thread);
    }

    Call toCall(World world, String map, long thread) {
        return switch (kind) {
            case GET -> Call.onKey(world, MessageType.MAP_GET, map, key, thread);
            case PUT ->
                Call.onKey(world, MessageType.MAP_PUT, map, key, thread, Write.MAP_DEFAULT)
                        .with(value);
            case REMOVE -> Call.onKey(world, MessageType.MAP_REMOVE, map, key, thread);
            case REPLACE_IF_SAME ->
                expected == 0
                        ? Call.onKey(world, MessageType.MAP_PUT_IF_ABSENT, map, key, thread, Write.MAP_DEFAULT)
                                .with(value)
                        : Call.onKey(world, MessageType.MAP_REPLACE_IF_SAME, map, key, thread)
                                .with(expected)
                                .with(value);
        };
    }

    /** A replacement that fails does not say what it has found, so it counts as refused. */
    void end(Answer answer, long nanos) {
        endNanos = nanos;
        outcome = answer.outcome();
        if (answer.isOk() && kind == Kind.REPLACE_IF_SAME && expected != 0) {
            outcome = answer.isTrue() ? Outcome.OK : Outcome.REFUSED;
            found = expected;
        } else if (answer.isOk()) {
            found = answer.nextValue();
        }
    }

    @Override
    public String toString() {
        String end = outcome == Outcome.OK ? endNanos / 1000 + " us found " + found : outcome.toString();
        return kind + " " + value + " if " + expected + ", " + startNanos / 1000 + " to " + end;
    }
}
