package io.filbert.query.predicate;

import io.filbert.query.read.AttributePath;
import io.filbert.query.read.EntryReader;
import io.filbert.query.read.IndexRow;
import io.filbert.query.read.ValueSink;
import io.filbert.query.value.Cell;
import io.filbert.query.value.JsonText;
import io.filbert.query.value.ValueKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A test of one attribute. If that has several values, it is enough that one passes. */
public abstract class Criterion implements Node, ValueSink {
    public final AttributePath path;

    /** Whether an operand is of a user's class, whose methods are user code. */
    public final boolean hasUserOperand;

    /** Made on first use. Threads race to do so, which does no harm. */
    private volatile @Nullable Criterion forEnums;

    Criterion(AttributePath path, boolean hasUserOperand) {
        this.path = path;
        this.hasUserOperand = hasUserOperand;
    }

    static boolean isOfUser(@Nullable Object operand) {
        return !(operand instanceof String || operand instanceof JsonText) && Cell.of(operand).kind == ValueKind.OTHER;
    }

    /** An operand without the class name that may stand before an enum constant. */
    static @Nullable Object unqualified(@Nullable Object operand) {
        return operand instanceof String name ? name.substring(name.lastIndexOf('.') + 1) : operand;
    }

    /** The same test with {@link #unqualified} operands. */
    Criterion withoutQualifiers() {
        return this;
    }

    /** Tests a value that is neither a JSON object nor beyond comparison. */
    abstract boolean holdsFor(Cell value, EntryReader reader);

    /** Whether it names the values that pass, so that their hashes find them. */
    public boolean isEquality() {
        return false;
    }

    /** How many {@link #spans} it has at most, or 0 if no index can serve it. */
    public abstract int spanCount();

    /** Where the values of a kind that pass lie. Throws what testing such a value would. */
    public abstract List<IndexRow.Span> spans(ValueKind kind);

    @Override
    public final boolean test(EntryReader reader) {
        if (hasUserOperand) {
            reader.userCode();
        }
        return reader.read(path, this);
    }

    @Override
    public final boolean accept(Cell cell, EntryReader reader) {
        if (cell.kind == ValueKind.OTHER && reader.comparable(cell, path).toObject() instanceof Enum<?> constant) {
            return holdsForEnum(constant.toString(), cell, reader);
        }
        return cell.kind != ValueKind.NESTED_JSON && holdsFor(cell, reader);
    }

    private boolean holdsForEnum(String name, Cell cell, EntryReader reader) {
        Criterion plain = forEnums;
        if (plain == null) {
            plain = withoutQualifiers();
            forEnums = plain;
        }
        // A constant may print as "1.5".
        return (name.contains(".") ? this : plain).holdsFor(cell.setObject(name), reader);
    }
}
