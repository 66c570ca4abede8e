package io.filbert.catalog;

/** Names an object. As the name of a block of settings, it can be a pattern with one {@code *}. */
public record ObjectName(ObjectType type, String name) implements Comparable<ObjectName> {
    @Override
    public int compareTo(ObjectName other) {
        return type.equals(other.type) ? name.compareTo(other.name) : type.compareTo(other.type);
    }

    @Override
    public String toString() {
        return type.label() + " '" + name + "'";
    }
}
