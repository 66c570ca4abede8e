package io.filbert.bench.report;

import com.google.errorprone.annotations.FormatMethod;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.DoublePredicate;
import org.jspecify.annotations.Nullable;

/** Prints results as Markdown. Progress goes to standard error, so the results can be redirected to a file. */
public final class Report {
    private final PrintStream out;
    private final boolean quick;
    private final List<List<String>> verdicts = new ArrayList<>();

    public Report(PrintStream out, boolean quick) {
        this.out = out;
        this.quick = quick;
    }

    @FormatMethod
    public static void progress(String format, Object... arguments) {
        System.err.println("bench: " + format(format, arguments));
    }

    @FormatMethod
    public static String format(String format, @Nullable Object... arguments) {
        return String.format(Locale.ROOT, format, arguments);
    }

    /** About three digits, which is more than any of these measurements can repeat. */
    static String figure(double value) {
        double size = Math.abs(value);
        return String.format(Locale.ROOT, size >= 100 ? "%,.0f" : size >= 10 ? "%.1f" : "%.2f", value);
    }

    public void heading(String text) {
        paragraph("## %s", text);
    }

    @FormatMethod
    public void paragraph(String format, @Nullable Object... arguments) {
        out.println(format(format, arguments));
        out.println();
    }

    public Table table(String... headings) {
        return new Table(List.of(headings));
    }

    public void target(String target, double measured, boolean met) {
        judge(target, figure(measured), met);
    }

    /** Judges a number, or a cell from {@link Results#ratio} unless that is empty. */
    public void atLeast(String what, Object measured, double least) {
        judge(what + ", at least " + figure(least), measured, value -> value >= least);
    }

    public void atMost(String what, Object measured, double most) {
        judge(what + ", at most " + figure(most), measured, value -> value <= most);
    }

    /** Repeats the verdicts of the whole run in one table. */
    public void summary() {
        if (!verdicts.isEmpty()) {
            heading("targets");
            Table table = table("Target", "Measured", "Verdict");
            verdicts.forEach(table::add);
            table.print();
        }
    }

    private void judge(String target, Object measured, DoublePredicate isMet) {
        if (measured instanceof Series series) {
            judge(target, series.withRange(), isMet.test(series.median()));
        } else if (measured instanceof Double value) {
            judge(target, figure(value), isMet.test(value));
        }
    }

    private void judge(String target, String measured, boolean met) {
        String verdict = quick ? "not judged in a quick run" : met ? "**met**" : "**missed**";
        paragraph("Target: %s. Measured: %s, %s.", target, measured, verdict);
        verdicts.add(List.of(target, measured, verdict));
    }

    public final class Table {
        private final List<String> lines = new ArrayList<>();

        private Table(List<String> headings) {
            add(headings);
            add(Collections.nCopies(headings.size(), "---"));
        }

        /** A Double is rounded, and a {@link Series} shows its median and range. */
        public void row(Object... cells) {
            List<String> texts = new ArrayList<>();
            for (Object cell : cells) {
                texts.add(
                        cell instanceof Double value
                                ? figure(value)
                                : cell instanceof Series series ? series.withRange() : cell.toString());
            }
            add(texts);
        }

        public void print() {
            paragraph("%s", String.join("\n", lines));
        }

        private void add(List<String> cells) {
            lines.add("| " + String.join(" | ", cells) + " |");
        }
    }
}
