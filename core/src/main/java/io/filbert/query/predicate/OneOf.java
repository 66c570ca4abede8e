package io.filbert.query.predicate;

import io.filbert.protocol.RequestException;
import io.filbert.query.read.AttributePath;
import io.filbert.query.read.EntryReader;
import io.filbert.query.read.IndexRow;
import io.filbert.query.value.Cell;
import io.filbert.query.value.Coercion;
import io.filbert.query.value.ValueKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code =} and {@code IN}. */
final class OneOf extends Criterion {
    private final List<@Nullable Object> operands;
    private final boolean takesNull;

    /** Filled on first use. Threads race to do so, which does no harm. */
    private final @Nullable Choices[] byKind = new Choices[ValueKind.COUNT];

    /** The operands that values of one kind can equal, in the order of their hashes. */
    private static final class Choices {
        final Cell[] cells;
        final long[] hashes;

        /** Why some operand is not among them, if it could not be converted. */
        final @Nullable RequestException misfit;

        Choices(Cell[] cells, @Nullable RequestException misfit) {
            this.cells = cells;
            this.misfit = misfit;
            hashes = new long[cells.length];
            for (int i = 0; i < cells.length; i++) {
                hashes[i] = cells[i].hash();
            }
        }
    }

    OneOf(AttributePath path, List<@Nullable Object> operands) {
        super(path, isAnyOfUser(operands));
        this.operands = operands;
        takesNull = operands.contains(null);
    }

    @Override
    boolean holdsFor(Cell value, EntryReader reader) {
        if (value.kind == ValueKind.NULL) {
            return takesNull;
        }
        Choices choices = choices(value.kind);
        // JSON has no schema, so one document with a number for a name must not fail the search for another name.
        if (choices.misfit != null && !reader.isJson(path)) {
            throw choices.misfit;
        }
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
            reader.spend(1);
        }
        return false;
    }

    @Override
    Criterion withoutQualifiers() {
        List<@Nullable Object> names = new ArrayList<>();
        operands.forEach(operand -> names.add(unqualified(operand)));
        return new OneOf(path, names);
    }

    @Override
    public boolean isEquality() {
        return true;
    }

    @Override
    public int spanCount() {
        return Math.max(1, operands.size());
    }

    @Override
    public List<IndexRow.Span> spans(ValueKind kind) {
        if (kind == ValueKind.NULL) {
            return takesNull ? List.of(IndexRow.Span.of(new Cell())) : List.of();
        }
        List<IndexRow.Span> spans = new ArrayList<>();
        Choices choices = choices(kind);
        if (choices.misfit != null) {
            throw choices.misfit;
        }
        for (Cell cell : choices.cells) {
            spans.add(IndexRow.Span.of(cell));
        }
        return spans;
    }

    private static boolean isAnyOfUser(List<@Nullable Object> operands) {
        for (Object operand : operands) {
            if (isOfUser(operand)) {
                return true;
            }
        }
        return false;
    }

    private Choices choices(ValueKind kind) {
        Choices choices = byKind[kind.code()];
        if (choices == null) {
            List<Cell> cells = new ArrayList<>();
            RequestException misfit = null;
            for (Object operand : operands.size() == 1 ? operands : new LinkedHashSet<>(operands)) {
                Cell cell = operand == null ? null : Coercion.convertOrNull(operand, kind);
                if (cell != null && cell.kind == kind) {
                    cells.add(cell);
                } else if (cell == null && operand != null && misfit == null) {
                    misfit = Coercion.misfit(operand, kind);
                }
            }
            cells.sort(Comparator.comparingLong(Cell::hash));
            choices = new Choices(cells.toArray(new Cell[0]), misfit);
            byKind[kind.code()] = choices;
        }
        return choices;
    }
}
