package io.filbert.client.query;

import io.filbert.client.internal.serial.Identified;
import java.util.Arrays;

/** The projections that members have built in. Paths are those of {@link Predicates}, without {@code [any]}. */
public final class Projections {
    private static final int FACTORY = -30;

    private Projections() {}

    /** Gives each entry as it is. */
    public static <T> Projection<T, T> identity() {
        return new Identified<>(FACTORY, 2, out -> {});
    }

    /** Gives one attribute of each entry, which may be null. */
    public static <I, O> Projection<I, O> singleAttribute(String attributePath) {
        check(attributePath);
        return new Identified<>(FACTORY, 0, out -> out.writeString(attributePath));
    }

    /** Gives several attributes of each entry, any of which may be null. */
    public static <I> Projection<I, Object[]> multiAttribute(String... attributePaths) {
        String[] paths = attributePaths.clone();
        if (paths.length == 0) {
            throw new IllegalArgumentException("A projection needs an attribute");
        }
        Arrays.stream(paths).forEach(Projections::check);
        return new Identified<>(FACTORY, 1, out -> out.writeStringArray(paths));
    }

    private static void check(String path) {
        if (path.isEmpty() || path.contains("[any]")) {
            throw new IllegalArgumentException("A projection needs a path to a single value, not '" + path + "'");
        }
    }
}
