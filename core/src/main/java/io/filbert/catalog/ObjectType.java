package io.filbert.catalog;

/**
 * A kind of object. Each structure defines its own, and so has names and blocks of its own.
 *
 * @param label the word for it in files, in messages and between members, such as {@code map}
 */
public record ObjectType(String label) implements Comparable<ObjectType> {
    public ObjectName named(String name) {
        return new ObjectName(this, name);
    }

    @Override
    public int compareTo(ObjectType other) {
        return label.compareTo(other.label);
    }
}
