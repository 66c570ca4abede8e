package io.filbert.server.inquiry;

import io.filbert.server.config.Permission;
import java.util.Map;

/**
 * What one member asks of the others.
 *
 * @param topic the path of its route
 * @param millis for how long to watch the requests
 * @param pattern selects objects by name; it has at most one {@code *}
 * @param limit the most rows of a list
 */
record Question(String topic, int millis, String pattern, int limit) {
    /** An exchange over HTTP lasts at most 15 s. */
    private static final int MAX_SECONDS = 10;

    /** Throws {@link IllegalArgumentException} for a bad parameter. */
    static Question of(Topic<?> topic, Map<String, String> parameters) {
        Topic.Route route = topic.route();
        String pattern = parameters.getOrDefault("name", "*");
        if (pattern.indexOf('*') != pattern.lastIndexOf('*')) {
            throw new IllegalArgumentException("A name may have one *.");
        }
        return new Question(
                route.path(),
                route.seconds() == 0 ? 0 : 1000 * number(parameters, "seconds", route.seconds(), MAX_SECONDS),
                pattern,
                number(parameters, "limit", route.limit(), route.maxLimit()));
    }

    boolean includes(String name) {
        return Permission.matches(pattern, name);
    }

    private static int number(Map<String, String> parameters, String name, int fallback, int max) {
        String text = parameters.getOrDefault(name, Integer.toString(fallback));
        int number = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
        if (number < 1 || number > max) {
            throw new IllegalArgumentException("'" + name + "' has to be from 1 to " + max + ".");
        }
        return number;
    }
}
