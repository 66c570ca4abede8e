package io.filbert.e2e.query;

import com.hazelcast.query.Predicate;
import com.hazelcast.query.Predicates;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Draws predicates over the attributes of a family, as objects and as SQL strings. */
final class Conditions {
    private static final List<String> LIKES =
            List.of("%", "", "a%", "%c", "%b%", "a_c", "a\\_c", "a\\%", "_", "__", "a.c", "AB%", "ä%", "%: _", "abc");
    private static final List<String> REGEXES =
            List.of("a.*", "a.c", "[a-b]+", "(?i)abc", "\\d{1,2}", "b", "a|ab", ".", ".*[12]");
    private static final List<Class<?>> CLASSES = List.of(
            Number.class, Integer.class, Long.class, Double.class, String.class, CharSequence.class, Comparable.class);

    private final Dice dice;
    private final Family family;
    private final List<Attribute> indexed;
    private final boolean steady;

    Conditions(Dice dice, Family family, List<Attribute> indexed) {
        this(dice, family, indexed, false);
    }

    private Conditions(Dice dice, Family family, List<Attribute> indexed, boolean steady) {
        this.steady = steady;
        this.dice = dice;
        this.family = family;
        this.indexed = indexed;
    }

    /**
     * Leaves out what means something else to Hazelcast's listeners and {@code removeAll} than to its queries. Its
     * queries alone turn {@code not(a < 5)} into {@code a >= 5}, which no longer matches a null, and read the position
     * just past the end of a JSON array as null.
     */
    Conditions steady() {
        return new Conditions(dice, family, indexed, true);
    }

    Attribute attribute() {
        Attribute attribute = dice.among(dice.oneIn(2) ? indexed : family.attributes());
        return steady && attribute.hasPosition() ? attribute() : attribute;
    }

    Condition draw() {
        return draw(dice.below(4));
    }

    /** Limits a condition to the partitions of one or more keys. */
    Condition inPartitions(Condition target) {
        Set<Object> keys = new HashSet<>(dice.several(1, 12, () -> family.key(dice)));
        Object key = family.key(dice);
        return dice.oneIn(2)
                ? new Condition(
                        "partition(" + key + ", " + target + ")",
                        Predicates.partitionPredicate(key, target.predicate()),
                        List.of(target))
                : new Condition(
                        "partitions(" + keys + ", " + target + ")",
                        Predicates.multiPartitionPredicate(keys, target.predicate()),
                        List.of(target));
    }

    private Condition draw(int depth) {
        if (dice.oneIn(4)) {
            return sql(depth);
        }
        if (depth == 0) {
            return leaf(attribute());
        }
        if (!steady && dice.oneIn(5)) {
            Condition part = draw(depth - 1);
            return new Condition("not(" + part + ")", Predicates.not(part.predicate()), List.of(part));
        }
        // Several conditions on one attribute are what a planner merges into a range or a set.
        Attribute same = dice.oneIn(3) ? attribute() : null;
        List<Condition> parts = dice.several(1, 3, () -> same == null ? draw(dice.below(depth)) : leaf(same));
        Predicate<?, ?>[] predicates = parts.stream().map(Condition::predicate).toArray(Predicate<?, ?>[]::new);
        return dice.oneIn(2)
                ? new Condition("and" + parts, Predicates.and(predicates), parts)
                : new Condition("or" + parts, Predicates.or(predicates), parts);
    }

    private Condition leaf(Attribute attribute) {
        String path = attribute.path();
        Domain domain = attribute.domain();
        if (domain == Domain.TEXT && dice.oneIn(2)) {
            String like = dice.among(LIKES);
            String regex = dice.among(REGEXES);
            return switch (dice.below(3)) {
                case 0 -> named("like", Predicates.like(path, like), path, like);
                case 1 -> named("ilike", Predicates.ilike(path, like), path, like);
                default -> named("regex", Predicates.regex(path, regex), path, regex);
            };
        }
        Comparable<?> one = domain.operand(dice);
        Comparable<?> other = domain.operand(dice);
        Comparable<?> orNull = dice.sometimesNull(one);
        return switch (dice.below(11)) {
            case 0, 1, 2 -> named("equal", Predicates.equal(path, orNull), path, orNull);
            case 3 -> named("notEqual", Predicates.notEqual(path, orNull), path, orNull);
            case 4 -> named("greaterThan", Predicates.greaterThan(path, one), path, one);
            case 5 -> named("greaterEqual", Predicates.greaterEqual(path, one), path, one);
            case 6 -> named("lessThan", Predicates.lessThan(path, one), path, one);
            case 7 -> named("lessEqual", Predicates.lessEqual(path, one), path, one);
            case 8 -> named("between", Predicates.between(path, one, other), path, one, other);
            case 9 -> named("in", Predicates.in(path, orNull, other, one), path, orNull, other, one);
            default -> withoutAttribute();
        };
    }

    private Condition withoutAttribute() {
        Class<?> type = dice.among(CLASSES);
        if (family.hasPlainValues() && dice.oneIn(2)) {
            return named("instanceOf", Predicates.instanceOf(type), type.getName());
        }
        return dice.oneIn(2)
                ? new Condition("true", Predicates.alwaysTrue())
                : new Condition("false", Predicates.alwaysFalse());
    }

    private static Condition named(String name, Predicate<Object, Object> predicate, String path, Object... operands) {
        return new Condition(name + "(" + path + ", " + Answers.show(operands) + ")", predicate);
    }

    private Condition sql(int depth) {
        List<Condition> parts = new ArrayList<>();
        String text = sqlText(depth, parts);
        return new Condition("sql(" + text + ")", Predicates.sql(text), parts);
    }

    private String sqlText(int depth, List<Condition> leaves) {
        if (depth == 0) {
            String text = sqlLeaf();
            leaves.add(new Condition("sql(" + text + ")", Predicates.sql(text)));
            return text;
        }
        String left = sqlText(dice.below(depth), leaves);
        String both = left + word(dice.oneIn(2) ? " and " : " or ") + sqlText(dice.below(depth), leaves);
        return dice.among(List.of(both, "(" + both + ")", (steady ? "" : word("not ")) + "(" + both + ")"));
    }

    private String sqlLeaf() {
        Attribute attribute = Stream.generate(this::attribute)
                .filter(candidate -> candidate.domain().hasLiterals())
                .findFirst()
                .orElseThrow();
        Domain domain = attribute.domain();
        String path = attribute.path();
        String not = dice.oneIn(4) ? word(" not") : "";
        if (domain == Domain.TEXT && dice.oneIn(2)) {
            return dice.oneIn(3)
                    ? path + not + word(" regex ") + quoted(dice.among(REGEXES))
                    : path + not + word(dice.oneIn(2) ? " like " : " ilike ") + quoted(dice.among(LIKES));
        }
        String space = dice.oneIn(3) ? "" : " ";
        return path
                + switch (dice.below(6)) {
                    case 0 -> not + word(" between ") + literal(domain) + word(" and ") + literal(domain);
                    case 1 ->
                        not + word(" in (") + String.join("," + space, dice.several(1, 3, () -> literal(domain))) + ")";
                    case 2 ->
                        space + dice.among(List.of("=", "!=")) + space + (dice.oneIn(2) ? "null" : literal(domain));
                    default ->
                        space
                                + dice.among(List.of("=", "==", "!=", "<>", "<", "<=", ">", ">="))
                                + space
                                + literal(domain);
                };
    }

    private String literal(Domain domain) {
        // A BigInteger cannot be made from the text of a fraction.
        String text = (domain == Domain.BIG_INTEGER ? domain.<BigInteger>draw(dice) : domain.operand(dice)).toString();
        return text.matches("[\\w.]+") && dice.oneIn(2) ? text : quoted(text);
    }

    private static String quoted(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    private String word(String word) {
        return dice.oneIn(2) ? word : word.toUpperCase(Locale.ROOT);
    }
}
