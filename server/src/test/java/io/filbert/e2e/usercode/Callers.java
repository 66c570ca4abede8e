package io.filbert.e2e.usercode;

import com.hazelcast.aggregation.Aggregator;
import com.hazelcast.core.EntryEvent;
import com.hazelcast.map.MapEvent;
import com.hazelcast.map.MapInterceptor;
import com.hazelcast.map.listener.EntryAddedListener;
import com.hazelcast.map.listener.EntryRemovedListener;
import com.hazelcast.map.listener.EntryUpdatedListener;
import com.hazelcast.map.listener.MapClearedListener;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** The interceptors, aggregators and listeners that the tests put on their members. They report to files. */
public final class Callers {
    /** The blocks under {@code map}. What follows the colon in a map's name is the file of its listener. */
    static final String BLOCKS = """
            'local:*': {entry-listeners: [{class-name: '%1$s', local: true, include-value: true}]},
            'all:*': {entry-listeners: [{class-name: '%1$s', local: false, include-value: false}]}""".formatted(Noting.class.getName()).replace('\n', ' ');

    private Callers() {}

    /** Shows in each value what it was given, and notes the calls that come afterwards. It refuses the value "bad". */
    public record Marking(String mark, String file) implements MapInterceptor {
        @Override
        public Object interceptGet(Object value) {
            return mark + "get(" + value + ")";
        }

        @Override
        public Object interceptPut(Object oldValue, Object newValue) {
            if (newValue.equals("bad")) {
                throw new IllegalStateException("refused by the interceptor");
            }
            return newValue.equals("plain") ? null : mark + newValue + (oldValue == null ? "" : "<" + oldValue);
        }

        @Override
        public Object interceptRemove(Object value) {
            return mark + "remove(" + value + ")";
        }

        @Override
        public void afterGet(Object value) {
            note(file, "got " + value);
        }

        @Override
        public void afterPut(Object value) {
            note(file, "put " + value);
        }

        @Override
        public void afterRemove(Object value) {
            note(file, "removed " + value);
        }
    }

    /** Makes each put add to the number that is there. A put of 0 waits for a file. */
    public record Summing(String allowed) implements MapInterceptor {
        @Override
        public Object interceptPut(Object oldValue, Object newValue) {
            for (int i = 0; i < 6000 && newValue.equals(0) && !Files.exists(Path.of(allowed)); i++) {
                LockSupport.parkNanos(10_000_000);
            }
            return oldValue == null ? null : (Integer) oldValue + (Integer) newValue;
        }

        @Override
        public Object interceptGet(Object value) {
            return null;
        }

        @Override
        public Object interceptRemove(Object value) {
            return null;
        }

        @Override
        public void afterGet(Object value) {}

        @Override
        public void afterPut(Object value) {}

        @Override
        public void afterRemove(Object value) {}
    }

    /** Gives the sum of the keys times the values, with a dot for each end of the combination. It fails on a negative value. */
    public static final class Weighted implements Aggregator<Map.Entry<Integer, Integer>, String> {
        private long sum;
        private String end = "";

        @Override
        public void accumulate(Map.Entry<Integer, Integer> entry) {
            if (entry.getValue() < 0) {
                throw new IllegalStateException("a negative weight");
            }
            sum += (long) entry.getKey() * entry.getValue();
        }

        @Override
        @SuppressWarnings("rawtypes") // As the interface has it.
        public void combine(Aggregator other) {
            sum += ((Weighted) other).sum;
        }

        @Override
        public void onCombinationFinished() {
            end += ".";
        }

        @Override
        public String aggregate() {
            return sum + end;
        }
    }

    public static final class Noting
            implements EntryAddedListener<Object, Object>,
                    EntryUpdatedListener<Object, Object>,
                    EntryRemovedListener<Object, Object>,
                    MapClearedListener,
                    Serializable {
        @Override
        public void entryAdded(EntryEvent<Object, Object> event) {
            note(
                    fileOf(event.getName()),
                    event.getEventType() + " " + event.getKey() + " " + event.getOldValue() + ">" + event.getValue());
            if (event.getKey().equals(1)) {
                throw new IllegalStateException("a listener's failure stops nothing");
            }
        }

        @Override
        public void entryUpdated(EntryEvent<Object, Object> event) {
            entryAdded(event);
        }

        @Override
        public void entryRemoved(EntryEvent<Object, Object> event) {
            entryAdded(event);
        }

        @Override
        public void mapCleared(MapEvent event) {
            note(fileOf(event.getName()), "cleared");
        }

        private static String fileOf(String map) {
            return map.substring(map.indexOf(':') + 1);
        }
    }

    public static List<String> linesOf(Path file) throws IOException {
        return Files.exists(file) ? Files.readAllLines(file) : List.of();
    }

    private static void note(String file, String line) {
        try {
            if (!file.isEmpty()) {
                Files.writeString(Path.of(file), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
