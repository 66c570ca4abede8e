package io.filbert.client.query;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An index on one or more attributes. */
public final class IndexConfig {
    private final IndexType type;
    private final List<String> attributes;
    private @Nullable String name;

    /** Takes at least one attribute. */
    public IndexConfig(IndexType type, String... attributes) {
        if (attributes.length == 0) {
            throw new IllegalArgumentException("An index needs an attribute");
        }
        this.type = requireNonNull(type, "type");
        this.attributes = List.of(attributes);
    }

    /** Returns the kind of index. */
    public IndexType getType() {
        return type;
    }

    /** Returns the paths of the attributes. */
    public List<String> getAttributes() {
        return attributes;
    }

    /** Returns the name, or null if the member is to choose one. */
    public @Nullable String getName() {
        return name;
    }

    /** Names the index, and returns this. */
    public IndexConfig setName(@Nullable String name) {
        this.name = name;
        return this;
    }
}
