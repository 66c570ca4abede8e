package io.filbert.server.http;

import io.filbert.catalog.ObjectName;
import java.util.function.Predicate;

/**
 * How much of the users' data a report may show to whoever has asked for it.
 *
 * @param mayRead whether it may see the keys of an object
 * @param mayReadAll whether it may see text that could quote any object's data, or a password
 */
public record Viewer(Predicate<ObjectName> mayRead, boolean mayReadAll) {
    static final Viewer OF_ALL = new Viewer(object -> true, true);
    static final Viewer OF_NOTHING = new Viewer(object -> false, false);
}
