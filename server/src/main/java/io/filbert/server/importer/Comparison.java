package io.filbert.server.importer;

import io.filbert.server.importer.Reader.Look;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Reads keys from both sides, changes neither, and keeps count of what differs. */
final class Comparison {
    private static final int MAX_EXAMPLES = 10;

    private static final class Tally {
        long count;
        final List<String> examples = new ArrayList<>();
    }

    private final Reader reader;
    private final Ledger ledger;
    private final Map<Verdict, Tally> differences = new EnumMap<>(Verdict.class);
    private long sourceEntries;

    Comparison(Side source, Side target, Ledger ledger) {
        this.ledger = ledger;
        reader = new Reader(source, target);
    }

    void compare(List<Lead> leads, int stamp) {
        Deque<Look> waiting = new ArrayDeque<>();
        leads.forEach(lead -> waiting.add(new Look(lead, ledger.get(lead.id()), true, 1)));
        while (!waiting.isEmpty()) {
            reader.readSome(waiting).forEach(look -> compare(look, stamp));
        }
    }

    long sourceEntries() {
        return sourceEntries;
    }

    long differences() {
        return differences.values().stream().mapToLong(tally -> tally.count).sum();
    }

    boolean hasLoss() {
        return differences.keySet().stream().anyMatch(verdict -> verdict.isLoss);
    }

    void print(Output output) {
        differences.forEach((verdict, tally) -> {
            output.say(verdict.heading + ": " + Output.count(tally.count, "entry", "entries"));
            output.list(tally.examples, tally.count);
        });
    }

    private void compare(Look look, int stamp) {
        Lead.Origin origin = look.lead.origin();
        // So that a key counts once, the scan of the target answers for just those that the source lacks.
        if (origin == (look.source == null ? Lead.Origin.SOURCE_SCAN : Lead.Origin.TARGET_SCAN)) {
            return;
        }
        long now = System.currentTimeMillis();
        Verdict verdict = look.note.judge(look.source, look.target, origin, now);
        if (origin == Lead.Origin.SOURCE_SCAN) {
            sourceEntries++;
            look.note.stamp = stamp;
            ledger.put(look.lead.id(), look.note);
        }
        boolean isScanned = origin == Lead.Origin.SOURCE_SCAN || origin == Lead.Origin.TARGET_SCAN;
        if (!verdict.heading.isEmpty() && (isScanned || verdict.isLoss) && !isOnlyTiming(verdict, look, now)) {
            Tally tally = differences.computeIfAbsent(verdict, none -> new Tally());
            if (tally.count++ < MAX_EXAMPLES) {
                tally.examples.add(Output.describe(look.lead));
            }
        }
    }

    /** An entry expires between the two reads, or a read at the source has moved the estimate of its end. */
    private static boolean isOnlyTiming(Verdict verdict, Look look, long now) {
        Entry source = look.source;
        return source != null
                && ((verdict == Verdict.MISSING && Math.abs(source.deadline() - now) < Note.CLOCK_SLACK_MILLIS)
                        || (verdict == Verdict.OLD_LIFETIME
                                && source.isEstimate()
                                && source.maxIdle() == look.note.maxIdle
                                && look.note.ttlEnd != Entry.NEVER));
    }
}
