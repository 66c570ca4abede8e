package io.filbert.memory;

import java.util.BitSet;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An immutable set of CPU numbers, written as the kernel does: {@code 0-3,8}. Public API. */
public final class CpuSet {
    /** The most that Linux supports. */
    static final int MAX_CPUS = 8192;

    public static final CpuSet EMPTY = new CpuSet(new BitSet());

    private final BitSet cpus;

    private CpuSet(BitSet cpus) {
        this.cpus = cpus;
    }

    public static CpuSet of(int... cpus) {
        BitSet bits = new BitSet();
        for (int cpu : cpus) {
            bits.set(checked(cpu));
        }
        return new CpuSet(bits);
    }

    /** Reads a list such as {@code 0-3,8}, or throws IllegalArgumentException. Blank text is the empty set. */
    public static CpuSet parse(String text) {
        if (text.isBlank()) {
            return EMPTY;
        }
        BitSet bits = new BitSet();
        for (String range : text.split(",", -1)) {
            int dash = range.indexOf('-');
            int first = number(dash < 0 ? range : range.substring(0, dash));
            int last = dash < 0 ? first : number(range.substring(dash + 1));
            if (last < first) {
                throw new IllegalArgumentException("the range " + first + "-" + last + " runs backwards");
            }
            bits.set(first, last + 1);
        }
        return new CpuSet(bits);
    }

    static CpuSet ofWords(long[] words) {
        return new CpuSet(BitSet.valueOf(words));
    }

    long[] words() {
        return cpus.toLongArray();
    }

    public boolean contains(int cpu) {
        return cpu >= 0 && cpus.get(cpu);
    }

    public boolean isEmpty() {
        return cpus.isEmpty();
    }

    public int size() {
        return cpus.cardinality();
    }

    /** The CPUs in ascending order. */
    public IntStream stream() {
        return cpus.stream();
    }

    public CpuSet intersect(CpuSet other) {
        BitSet bits = (BitSet) cpus.clone();
        bits.and(other.cpus);
        return new CpuSet(bits);
    }

    public CpuSet minus(CpuSet other) {
        BitSet bits = (BitSet) cpus.clone();
        bits.andNot(other.cpus);
        return new CpuSet(bits);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CpuSet set && cpus.equals(set.cpus);
    }

    @Override
    public int hashCode() {
        return cpus.hashCode();
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(",");
        int first = cpus.nextSetBit(0);
        while (first >= 0) {
            int last = cpus.nextClearBit(first) - 1;
            text.add(first == last ? Integer.toString(first) : first + "-" + last);
            first = cpus.nextSetBit(last + 1);
        }
        return text.toString();
    }

    private static int number(String text) {
        try {
            return checked(Integer.parseInt(text.strip()));
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("'" + text.strip() + "' is no CPU number", e);
        }
    }

    private static int checked(int cpu) {
        if (cpu < 0 || cpu >= MAX_CPUS) {
            throw new IllegalArgumentException("CPU numbers run from 0 to " + (MAX_CPUS - 1) + ", not to " + cpu);
        }
        return cpu;
    }
}
