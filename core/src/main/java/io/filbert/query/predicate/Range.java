package io.filbert.query.predicate;

import io.filbert.query.read.AttributePath;
import io.filbert.query.read.EntryReader;
import io.filbert.query.read.IndexRow;
import io.filbert.query.value.Cell;
import io.filbert.query.value.Coercion;
import io.filbert.query.value.ValueKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code <}, {@code <=}, {@code >}, {@code >=} and {@code BETWEEN}. No null lies in a range. */
final class Range extends Criterion {
    // Null for an open end.
    private final @Nullable Object from;
    private final @Nullable Object to;

    private final boolean includesEnds;

    /** Filled on first use. Threads race to do so, which does no harm. */
    private final @Nullable Ends[] byKind = new Ends[ValueKind.COUNT];

    private record Ends(@Nullable Cell from, @Nullable Cell to) {}

    Range(AttributePath path, @Nullable Object from, @Nullable Object to, boolean includesEnds) {
        super(path, isOfUser(from) || isOfUser(to));
        this.from = from;
        this.to = to;
        this.includesEnds = includesEnds;
    }

    @Override
    public Node negate() {
        return from == null || to == null ? new Range(path, to, from, !includesEnds) : new Not(this);
    }

    @Override
    Criterion withoutQualifiers() {
        return new Range(path, unqualified(from), unqualified(to), includesEnds);
    }

    @Override
    boolean holdsFor(Cell value, EntryReader reader) {
        if (value.kind == ValueKind.NULL) {
            return false;
        }
        Ends ends = ends(value.kind);
        int margin = includesEnds ? 0 : 1;
        return (ends.from == null || value.compareTo(ends.from) >= margin)
                && (ends.to == null || value.compareTo(ends.to) <= -margin);
    }

    @Override
    public int spanCount() {
        return 1;
    }

    @Override
    public List<IndexRow.Span> spans(ValueKind kind) {
        if (kind == ValueKind.NULL) {
            return List.of();
        }
        Ends ends = ends(kind);
        return List.of(IndexRow.Span.between(kind, ends.from, ends.to));
    }

    private Ends ends(ValueKind kind) {
        Ends ends = byKind[kind.code()];
        if (ends == null) {
            ends = new Ends(convert(from, kind), convert(to, kind));
            byKind[kind.code()] = ends;
        }
        return ends;
    }

    private static @Nullable Cell convert(@Nullable Object operand, ValueKind kind) {
        if (operand == null) {
            return null;
        }
        Cell cell = Coercion.convert(operand, kind);
        cell.checkComparableWith(kind);
        return cell;
    }
}
