package io.filbert.client.query;

import static java.util.Objects.requireNonNull;

import io.filbert.client.internal.map.InPartitions;
import io.filbert.client.internal.map.Paging;
import io.filbert.client.internal.serial.Identified;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The predicates that members have built in. An attribute is a path such as {@code this}, {@code __key.id},
 * {@code address.city}, {@code tags[0]} or {@code lines[any].price}. One that is missing reads as null. The member
 * converts an operand to the attribute's type.
 */
public final class Predicates {
    private Predicates() {}

    /** Parses a condition such as {@code "age >= 18 AND name LIKE 'A%'"}, on the member. */
    public static <K, V> Predicate<K, V> sql(String expression) {
        return on(0, expression, out -> {});
    }

    /** Matches every entry. */
    public static <K, V> Predicate<K, V> alwaysTrue() {
        return of(14, out -> {});
    }

    /** Matches no entry. */
    public static <K, V> Predicate<K, V> alwaysFalse() {
        return of(13, out -> {});
    }

    /** Matches the values of a class or its subclasses. */
    public static <K, V> Predicate<K, V> instanceOf(Class<?> type) {
        return on(8, type.getName(), out -> {});
    }

    /** Matches what all of them match. */
    public static <K, V> Predicate<K, V> and(Predicate<?, ?>... predicates) {
        return junction(1, predicates);
    }

    /** Matches what any of them matches. */
    public static <K, V> Predicate<K, V> or(Predicate<?, ?>... predicates) {
        return junction(11, predicates);
    }

    /** Matches the opposite. */
    public static <K, V> Predicate<K, V> not(Predicate<?, ?> predicate) {
        Predicate<?, ?> part = plain(predicate);
        return of(10, out -> out.writeObject(part));
    }

    /** Matches an attribute that equals a value, which may be null. */
    public static <K, V> Predicate<K, V> equal(String attribute, @Nullable Comparable<?> value) {
        return on(3, attribute, out -> out.writeObject(value));
    }

    /** Matches what {@link #equal} does not. */
    public static <K, V> Predicate<K, V> notEqual(String attribute, @Nullable Comparable<?> value) {
        return on(9, attribute, out -> out.writeObject(value));
    }

    /** Matches {@code attribute > value}. */
    public static <K, V> Predicate<K, V> greaterThan(String attribute, Comparable<?> value) {
        return range(attribute, value, false, false);
    }

    /** Matches {@code attribute >= value}. */
    public static <K, V> Predicate<K, V> greaterEqual(String attribute, Comparable<?> value) {
        return range(attribute, value, true, false);
    }

    /** Matches {@code attribute < value}. */
    public static <K, V> Predicate<K, V> lessThan(String attribute, Comparable<?> value) {
        return range(attribute, value, false, true);
    }

    /** Matches {@code attribute <= value}. */
    public static <K, V> Predicate<K, V> lessEqual(String attribute, Comparable<?> value) {
        return range(attribute, value, true, true);
    }

    /** Matches a range with both its ends. */
    public static <K, V> Predicate<K, V> between(String attribute, Comparable<?> from, Comparable<?> to) {
        requireNonNull(from, "from");
        requireNonNull(to, "to");
        return on(2, attribute, out -> {
            out.writeObject(to);
            out.writeObject(from);
        });
    }

    /** Matches an attribute that equals one of the values. */
    public static <K, V> Predicate<K, V> in(String attribute, Comparable<?>... values) {
        return on(7, attribute, counted(Arrays.asList(values.clone())));
    }

    /** Matches text, where {@code %} stands for any characters, {@code _} for one, and a backslash escapes both. */
    public static <K, V> Predicate<K, V> like(String attribute, String pattern) {
        return on(5, attribute, out -> out.writeString(pattern));
    }

    /** Like {@link #like}, whatever the case. */
    public static <K, V> Predicate<K, V> ilike(String attribute, String pattern) {
        return on(6, attribute, out -> out.writeString(pattern));
    }

    /** Matches text, all of which fits a regular expression of Java's. */
    public static <K, V> Predicate<K, V> regex(String attribute, String pattern) {
        return on(12, attribute, out -> out.writeString(pattern));
    }

    /** Pages through all entries. */
    public static <K, V> PagingPredicate<K, V> pagingPredicate(int pageSize) {
        return new Paging<>(alwaysTrue(), pageSize);
    }

    /** Pages through the entries that match. */
    public static <K, V> PagingPredicate<K, V> pagingPredicate(Predicate<?, ?> predicate, int pageSize) {
        return new Paging<>(plain(predicate), pageSize);
    }

    /** Asks only the partition of a key, which holds other keys too. The target may be a paging predicate. */
    public static <K, V> Predicate<K, V> partitionPredicate(Object partitionKey, Predicate<K, V> target) {
        return multiPartitionPredicate(Set.of(partitionKey), target);
    }

    /** Like {@link #partitionPredicate}, for the partitions of one or more keys. */
    public static <K, V> Predicate<K, V> multiPartitionPredicate(Set<?> partitionKeys, Predicate<K, V> target) {
        return InPartitions.of(partitionKeys, target instanceof Paging ? target : plain(target));
    }

    private static <K, V> Predicate<K, V> range(String attribute, Comparable<?> value, boolean equal, boolean less) {
        requireNonNull(value, "value");
        return on(4, attribute, out -> {
            out.writeObject(value);
            out.writeBoolean(equal);
            out.writeBoolean(less);
        });
    }

    private static <K, V> Predicate<K, V> junction(int classId, Predicate<?, ?>[] parts) {
        return of(classId, counted(Arrays.stream(parts).map(Predicates::plain).toList()));
    }

    private static Identified.Fields counted(List<?> items) {
        return out -> {
            out.writeInt(items.size());
            for (Object item : items) {
                out.writeObject(item);
            }
        };
    }

    private static <K, V> Predicate<K, V> plain(Predicate<K, V> part) {
        if (!(requireNonNull(part, "predicate") instanceof Identified)) {
            throw new IllegalArgumentException("A paging or partition predicate cannot be a part of this one");
        }
        return part;
    }

    private static <K, V> Predicate<K, V> on(int classId, String first, Identified.Fields rest) {
        requireNonNull(first);
        return of(classId, out -> {
            out.writeString(first);
            rest.write(out);
        });
    }

    private static <K, V> Predicate<K, V> of(int classId, Identified.Fields fields) {
        return new Identified<>(Identified.PREDICATES, classId, fields);
    }
}
