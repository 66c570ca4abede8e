package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class LinearizabilityTest {
    private static Operation answered(Operation.Kind kind, int value, int found, long start, long end) {
        Operation op = unknown(kind, value, start);
        op.outcome = Operation.Outcome.OK;
        op.found = found;
        op.endNanos = end;
        return op;
    }

    private static Operation unknown(Operation.Kind kind, int value, long start) {
        Operation op = new Operation(kind, 0, value, 0);
        op.startNanos = start;
        return op;
    }

    private static Operation put(int value, int found, long start, long end) {
        return answered(Operation.Kind.PUT, value, found, start, end);
    }

    private static Operation get(int found, long start, long end) {
        return answered(Operation.Kind.GET, -1, found, start, end);
    }

    private static boolean holds(Operation... history) {
        return Linearizability.violation(List.of(history)).isEmpty();
    }

    @Test
    void overlappingCallsMayTakeEitherOrder() {
        assertThat(holds(put(1, 2, 0, 10), put(2, 0, 5, 15), get(1, 20, 30))).isTrue();
    }

    @Test
    void aStaleReadIsFound() {
        assertThat(holds(put(1, 0, 0, 10), put(2, 1, 20, 30), get(1, 40, 50))).isFalse();
    }

    @Test
    void aValueThatComesAndGoesIsFound() {
        assertThat(holds(unknown(Operation.Kind.PUT, 1, 0), get(1, 10, 20), get(0, 30, 40)))
                .isFalse();
    }

    @Test
    void anUnknownWriteMayHappenLateOrNever() {
        assertThat(holds(unknown(Operation.Kind.PUT, 1, 0), get(0, 10, 20), get(1, 30, 40)))
                .isTrue();
        assertThat(holds(put(1, 0, 0, 5), unknown(Operation.Kind.REMOVE, 2, 6), get(1, 10, 20)))
                .isTrue();
    }

    @Test
    void anUnknownWriteHappensNeitherEarlyNorTwice() {
        assertThat(holds(get(1, 0, 5), unknown(Operation.Kind.PUT, 1, 10))).isFalse();
        assertThat(holds(unknown(Operation.Kind.PUT, 1, 0), put(2, 1, 10, 20), get(1, 30, 40)))
                .isFalse();
    }
}
