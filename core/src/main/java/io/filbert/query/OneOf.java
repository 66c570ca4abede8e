package io.filbert.query;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code =} and {@code IN}. */
final class OneOf extends Criterion {
    private final List<@Nullable Object> operands;
    private final boolean takesNull;

    /** Filled on first use. Threads race to do so, which does no harm. */
    private final @Nullable Choices[] byFamily = new Choices[Family.COUNT];

    /** The operands that values of one family can equal, in the order of their hashes. */
    private static final class Choices {
        final Cell[] cells;
        final long[] hashes;

        Choices(Cell[] cells) {
            this.cells = cells;
            hashes = Arrays.stream(cells).mapToLong(Cell::hash).toArray();
        }
    }

    OneOf(AttributePath path, List<@Nullable Object> operands) {
        super(path, operands.stream());
        this.operands = operands;
        takesNull = operands.stream().anyMatch(Objects::isNull);
    }

    @Override
    boolean holdsFor(Cell value, Reading reading) {
        if (value.family == Family.NULL) {
            return takesNull;
        }
        Choices choices = choices(value.family);
        if (choices.cells.length == 1) {
            return value.isSame(choices.cells[0]);
        }
        long hash = value.hash();
        int first = Arrays.binarySearch(choices.hashes, hash);
        while (first > 0 && choices.hashes[first - 1] == hash) {
            first--;
        }
        for (int i = first; i >= 0 && i < choices.hashes.length && choices.hashes[i] == hash; i++) {
            if (value.isSame(choices.cells[i])) {
                return true;
            }
            reading.spend(1);
        }
        return false;
    }

    @Override
    boolean isEquality() {
        return true;
    }

    @Override
    int spanCount() {
        return Math.max(1, operands.size());
    }

    @Override
    List<IndexRow.Span> spans(Family family) {
        if (family == Family.NULL) {
            return takesNull ? List.of(IndexRow.Span.of(new Cell())) : List.of();
        }
        return Arrays.stream(choices(family).cells).map(IndexRow.Span::of).toList();
    }

    private Choices choices(Family family) {
        Choices choices = byFamily[family.code()];
        if (choices == null) {
            choices = new Choices(operands.stream()
                    .filter(Objects::nonNull)
                    .distinct()
                    .map(operand -> Coercion.convert(operand, family))
                    .filter(cell -> cell.family == family)
                    .sorted(Comparator.comparingLong(Cell::hash))
                    .toArray(Cell[]::new));
            byFamily[family.code()] = choices;
        }
        return choices;
    }
}
