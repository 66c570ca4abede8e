package io.filbert.simulation;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks one key's history by the search of Wing and Gong (1993), remembering dead ends as Lowe (2017) does. */
final class Linearizability {
    private record State(BitSet done, int value) {}

    private final List<Operation> answered = new ArrayList<>();

    /** Writes that may have taken effect at any time after their start, or never. */
    private final List<Operation> unknown = new ArrayList<>();

    private final Set<State> seen = new HashSet<>();
    private final Deque<State> open = new ArrayDeque<>();
    private int furthest;

    private Linearizability(List<Operation> history) {
        history.stream().filter(op -> op.outcome == Operation.Outcome.OK).forEach(answered::add);
        answered.sort(Comparator.comparingLong(op -> op.startNanos));
        Set<Integer> found = answered.stream().map(op -> op.found).collect(Collectors.toCollection(HashSet::new));
        // A replacement of unknown outcome may have found what it expects.
        for (boolean grown = true; grown; ) {
            grown = found.addAll(history.stream()
                    .filter(op -> op.outcome == Operation.Outcome.UNKNOWN && op.kind == Operation.Kind.REPLACE_IF_SAME)
                    .filter(op -> op.expected != 0 && found.contains(op.value))
                    .map(op -> op.expected)
                    .toList());
        }
        for (Operation op : history) {
            // A value that nobody found may as well never have been written.
            boolean matters =
                    op.kind == Operation.Kind.REMOVE || (op.kind != Operation.Kind.GET && found.contains(op.value));
            if (op.outcome == Operation.Outcome.UNKNOWN && matters) {
                unknown.add(op);
            }
        }
        unknown.sort(Comparator.comparingLong(op -> op.startNanos));
    }

    /** Returns the calls around the first one that no order explains, or nothing if the history is linearizable. */
    static List<Operation> violation(List<Operation> history) {
        Linearizability search = new Linearizability(history);
        if (search.succeeds()) {
            return List.of();
        }
        int size = search.answered.size();
        return search.answered.subList(Math.max(0, search.furthest - 4), Math.min(size, search.furthest + 4));
    }

    private boolean succeeds() {
        open.push(new State(new BitSet(), 0));
        while (!open.isEmpty()) {
            State state = open.pop();
            int first = state.done().nextClearBit(0);
            if (first >= answered.size()) {
                return true;
            }
            furthest = Math.max(furthest, first);
            expand(state, first);
        }
        return false;
    }

    private void expand(State state, int first) {
        long deadline = Long.MAX_VALUE;
        List<Integer> fitting = new ArrayList<>();
        for (int i = first;
                i < answered.size() && answered.get(i).startNanos <= deadline;
                i = state.done().nextClearBit(i + 1)) {
            deadline = Math.min(deadline, answered.get(i).endNanos);
            if (answered.get(i).found == state.value()) {
                fitting.add(i);
            }
        }
        for (int i : fitting) {
            if (answered.get(i).applyTo(state.value()) == state.value()) {
                // Taking a call that changes nothing as early as possible rules no order out.
                visit(state, i, answered.get(i));
                return;
            }
        }
        boolean triedRemove = false;
        for (int u = 0; u < unknown.size() && unknown.get(u).startNanos <= deadline; u++) {
            Operation op = unknown.get(u);
            boolean isRemove = op.kind == Operation.Kind.REMOVE;
            if (!state.done().get(answered.size() + u)
                    && op.applyTo(state.value()) != state.value()
                    && !(isRemove && triedRemove)) {
                triedRemove |= isRemove;
                visit(state, answered.size() + u, op);
            }
        }
        fitting.forEach(i -> visit(state, i, answered.get(i)));
    }

    private void visit(State state, int bit, Operation op) {
        BitSet done = (BitSet) state.done().clone();
        done.set(bit);
        State next = new State(done, op.applyTo(state.value()));
        if (seen.add(next)) {
            open.push(next);
        }
    }
}
