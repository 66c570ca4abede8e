package io.filbert.query;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A test of one attribute. If that has several values, it is enough that one passes. */
abstract class Criterion implements Node, Sink {
    final AttributePath path;

    /** Whether an operand is of a user's class, whose methods are user code. */
    final boolean hasUserOperand;

    Criterion(AttributePath path, boolean hasUserOperand) {
        this.path = path;
        this.hasUserOperand = hasUserOperand;
    }

    static boolean isOfUser(@Nullable Object operand) {
        return !(operand instanceof String) && Cell.of(operand).family == Family.OTHER;
    }

    /** Tests a value that is neither a JSON object nor beyond comparison. */
    abstract boolean holdsFor(Cell value, Reading reading);

    /** Whether it names the values that pass, so that their hashes find them. */
    boolean isEquality() {
        return false;
    }

    /** How many {@link #spans} it has at most, or 0 if no index can serve it. */
    abstract int spanCount();

    /** Where the values of a family that pass lie. Throws what testing such a value would. */
    abstract List<IndexRow.Span> spans(Family family);

    @Override
    public final boolean test(Reading reading) {
        if (hasUserOperand) {
            reading.userCode();
        }
        return reading.read(path, this);
    }

    @Override
    public final boolean accept(Cell cell, Reading reading) {
        if (cell.family == Family.OTHER && reading.comparable(cell, path).toObject() instanceof Enum<?> constant) {
            cell.setObject(constant.toString());
        }
        return cell.family != Family.NESTED_JSON && holdsFor(cell, reading);
    }
}
