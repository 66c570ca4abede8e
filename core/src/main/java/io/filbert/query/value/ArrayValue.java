package io.filbert.query.value;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An array to be sent to a client: one of the primitive or string array types, or {@link TypeId#OBJECT_ARRAY}. */
public record ArrayValue(int type, List<@Nullable Object> values) {
    @Override
    public String toString() {
        return "an array";
    }
}
