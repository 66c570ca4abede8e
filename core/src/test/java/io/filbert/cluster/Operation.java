package io.filbert.cluster;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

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

    /** Takes the end of a call. */
    interface Ending {
        void end(Outcome outcome, int found);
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

    byte[] encode() {
        return ByteBuffer.allocate(12 + kind.name().length())
                .putInt(key)
                .putInt(value)
                .putInt(expected)
                .put(kind.name().getBytes(StandardCharsets.UTF_8))
                .array();
    }

    static Operation decode(ByteBuffer in) {
        int key = in.getInt();
        int value = in.getInt();
        int expected = in.getInt();
        return new Operation(Kind.valueOf(StandardCharsets.UTF_8.decode(in).toString()), key, value, expected);
    }

    @Override
    public String toString() {
        String end = outcome == Outcome.OK ? endNanos / 1000 + " us found " + found : outcome.toString();
        return kind + " " + value + " if " + expected + ", " + startNanos / 1000 + " to " + end;
    }
}
