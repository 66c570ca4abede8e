package io.filbert.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hazelcast.config.IndexConfig;
import com.hazelcast.config.IndexType;
import com.hazelcast.core.EntryEvent;
import com.hazelcast.map.IMap;
import com.hazelcast.map.impl.MapListenerAdapter;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.query.Questions.Question;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/**
 * Four maps with the same history: on Hazelcast and on Filbert, each without and with indexes. Hazelcast's map without
 * indexes gives the right answers. Its own indexes sometimes change an answer, as with pages within partitions. That is
 * printed, and is no failure.
 */
final class Trial implements AutoCloseable {
    private static final int QUESTIONS_PER_ROUND = 10;
    private static final int MAX_MISMATCHES = 8;

    private final Dice dice;
    private final Family family;
    private final IMap<Object, Object> reference;
    private final IMap<Object, Object> indexedReference;
    private final IMap<Object, Object> plain;
    private final IMap<Object, Object> indexed;
    private final List<IMap<Object, Object>> all;
    private final Conditions conditions;
    private final Questions questions;
    private final List<IndexConfig> indexes = new ArrayList<>();
    private final List<String> mismatches = new ArrayList<>();
    private int asked;
    private int telling;
    private int failed;
    private int changedByIndex;

    private record Answer(List<String> lines, RuntimeException failure) {
        boolean isLike(Answer other) {
            return lines.equals(other.lines);
        }

        /**
         * Hazelcast trips over a sum of nulls, an average whose digits never end, pages of mixed types and some
         * projections. Filbert's two maps then only have to agree.
         */
        boolean isAccident() {
            return failure instanceof NullPointerException
                    || failure instanceof ArithmeticException
                    || failure instanceof ClassCastException
                    || failure instanceof HazelcastSerializationException
                    || String.valueOf(failure).contains("must not be encoded");
        }
    }

    Trial(Client hazelcast, Client filbert, Family family, long seed) {
        this.family = family;
        dice = new Dice(seed * 31 + family.name().hashCode());
        String name = "differential-" + family + "-" + seed;
        reference = hazelcast.map(name);
        indexedReference = hazelcast.map(name + "-indexed");
        plain = filbert.map(name + "-scanned");
        indexed = filbert.map(name + "-looked-up");
        all = List.of(reference, indexedReference, plain, indexed);
        List<Attribute> chosen = dice.several(6, 6, () -> dice.among(family.attributes()));
        chosen.forEach(attribute -> indexes.add(new IndexConfig(indexType(), attribute.path())));
        String[] pair = chosen.stream()
                .map(Attribute::path)
                .filter(path -> !path.contains("["))
                .distinct()
                .limit(2)
                .toArray(String[]::new);
        if (pair.length == 2) {
            indexes.add(
                    dice.below(indexes.size()),
                    new IndexConfig(dice.oneIn(2) ? IndexType.HASH : IndexType.SORTED, pair));
        }
        conditions = new Conditions(dice, family, chosen);
        var partitions = hazelcast.instance().getPartitionService();
        questions = new Questions(
                dice, family, conditions, key -> partitions.getPartition(key).getPartitionId());
    }

    /** Returns the mismatches. Half the indexes are there before the entries, and the others are built over them. */
    List<String> run(int rounds) {
        addIndexes(indexes.subList(0, indexes.size() / 2));
        write(2 * Family.KEYS);
        addIndexes(indexes.subList(indexes.size() / 2, indexes.size()));
        for (int round = 0; round < rounds && mismatches.size() < MAX_MISMATCHES; round++) {
            for (int i = 0; i < QUESTIONS_PER_ROUND; i++) {
                Condition where = conditions.draw();
                if (!compare(questions.draw(where))) {
                    narrow(where);
                }
            }
            changeAndListen();
        }
        System.out.printf(
                "%s: %d questions, %d with an answer, %d errors; Hazelcast's indexes changed %d%n",
                reference.getName(), asked, telling, failed, changedByIndex);
        assertThat(telling).as("questions with an answer").isGreaterThan(asked / 4);
        return mismatches;
    }

    private IndexType indexType() {
        return dice.among(List.of(IndexType.HASH, IndexType.SORTED, IndexType.SORTED, IndexType.BITMAP));
    }

    private void addIndexes(List<IndexConfig> some) {
        // With an index on a position, Hazelcast fails to store JSON whose array ends just before it.
        some.stream()
                .filter(index -> !index.getAttributes().get(0).matches(".*\\d].*"))
                // Its bitmap indexes need keys of their own kind.
                .filter(index -> index.getType() != IndexType.BITMAP)
                // It takes a null on the way to a nested attribute for an array, which a composite index refuses.
                .filter(index -> index.getAttributes().size() == 1
                        || !index.getAttributes().toString().contains("."))
                .forEach(indexedReference::addIndex);
        some.forEach(indexed::addIndex);
    }

    private void write(int count) {
        Map<Object, Object> entries = new HashMap<>();
        for (int i = 0; i < count; i++) {
            entries.put(family.key(dice), family.values().apply(dice));
        }
        all.forEach(map -> map.putAll(entries));
    }

    private void changeAndListen() {
        Condition where = conditions.steady().draw();
        var expected = new Events();
        var actual = new Events();
        UUID first = reference.addEntryListener(expected, where.predicate(Side.HAZELCAST), true);
        UUID second = indexed.addEntryListener(actual, where.predicate(Side.FILBERT), true);
        for (int i = 0; i < 8; i++) {
            Object key = family.key(dice);
            Object value = family.values().apply(dice);
            Consumer<IMap<Object, Object>> change = switch (dice.below(8)) {
                // Not delete, for which Hazelcast tests a listener's predicate on null.
                case 0 -> map -> map.remove(key);
                case 1 -> map -> map.evict(key);
                case 2 -> map -> map.replace(key, value);
                default -> map -> map.set(key, value);
            };
            all.forEach(change);
        }
        if (dice.oneIn(4)) {
            removeAll(conditions.steady().draw());
        }
        try {
            await().pollDelay(Duration.ofMillis(5))
                    .pollInterval(Duration.ofMillis(5))
                    .atMost(Duration.ofSeconds(15))
                    .until(() -> actual.answer().isLike(expected.answer()));
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("listener " + where + difference(expected.answer(), actual.answer()), e);
        }
        reference.removeEntryListener(first);
        indexed.removeEntryListener(second);
        write(Math.max(0, 2 * (Family.KEYS * 2 / 3 - reference.size())));
    }

    private void removeAll(Condition where) {
        Question matching = Questions.keys(where);
        // Otherwise the maps would differ from here on.
        if (compare(matching) && ask(matching, reference).failure() == null) {
            reference.keySet(where.predicate(Side.HAZELCAST)).forEach(indexedReference::delete);
            reference.removeAll(where.predicate(Side.HAZELCAST));
            Stream.of(plain, indexed).forEach(map -> map.removeAll(where.predicate(Side.FILBERT)));
            compare(new Question("keySet after removeAll " + where, (map, side) -> Answers.unordered(map.keySet())));
        }
    }

    private boolean compare(Question question) {
        Answer expected = ask(question, reference);
        asked++;
        failed += expected.failure() == null ? 0 : 1;
        telling += expected.failure() == null && !expected.lines().isEmpty() ? 1 : 0;
        Answer withIndexes = ask(question, indexedReference);
        if (!withIndexes.isLike(expected) && changedByIndex++ == 0) {
            System.out.println("Hazelcast with indexes: " + question.text() + difference(expected, withIndexes));
        }
        if (expected.isAccident()) {
            expected = ask(question, plain);
        }
        for (IMap<Object, Object> map : List.of(plain, indexed)) {
            Answer actual = ask(question, map);
            if (!actual.isLike(expected)) {
                List<String> used = indexes.stream()
                        .map(index -> index.getType() + "" + index.getAttributes())
                        .toList();
                mismatches.add(question.text()
                        + (map.equals(plain) ? "" : "\n  only with the indexes " + used)
                        + difference(expected, actual));
                return false;
            }
        }
        return true;
    }

    /** Replaces the last mismatch by that of the smallest part that has one. */
    private void narrow(Condition where) {
        for (Condition part :
                Stream.concat(where.parts().stream(), Stream.of(where)).toList()) {
            if (!compare(Questions.keys(part))) {
                mismatches.remove(mismatches.size() - 2);
                if (!part.equals(where)) {
                    narrow(part);
                }
                return;
            }
        }
    }

    private Answer ask(Question question, IMap<Object, Object> map) {
        boolean ours = map.equals(plain) || map.equals(indexed);
        try {
            return new Answer(question.ask().apply(map, ours ? Side.FILBERT : Side.HAZELCAST), null);
        } catch (RuntimeException e) {
            // Hazelcast's errors have no stable class. A missing feature is never the same as one of them.
            boolean missing = e instanceof UnsupportedOperationException;
            return new Answer(missing ? List.of(e.toString()) : Answers.FAILURE, e);
        }
    }

    private String difference(Answer expected, Answer actual) {
        return "\n  missing: " + surplus(expected, actual) + "\n  extra: " + surplus(actual, expected);
    }

    private String surplus(Answer answer, Answer other) {
        if (answer.failure() != null) {
            return answer.failure().toString();
        }
        List<String> lines = new ArrayList<>(answer.lines());
        other.lines().forEach(lines::remove);
        if (lines.isEmpty()) {
            return "nothing";
        }
        String entry = reference.entrySet().stream()
                .filter(candidate -> Answers.show(candidate.getKey()).equals(lines.get(0)))
                .map(Answers::show)
                .findFirst()
                .orElse(lines.get(0));
        return lines.size() + " of " + answer.lines().size() + ", such as " + entry;
    }

    @Override
    public void close() {
        all.forEach(IMap::destroy);
    }

    private static final class Events extends MapListenerAdapter<Object, Object> {
        private final Queue<Object> events = new ConcurrentLinkedQueue<>();

        @Override
        public void onEntryEvent(EntryEvent<Object, Object> event) {
            events.add(new Object[] {event.getEventType(), event.getKey(), event.getOldValue(), event.getValue()});
        }

        Answer answer() {
            return new Answer(Answers.unordered(events), null);
        }
    }
}
