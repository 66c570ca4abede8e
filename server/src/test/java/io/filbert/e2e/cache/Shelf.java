package io.filbert.e2e.cache;

import static org.assertj.core.api.Assertions.entry;

import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import javax.cache.Cache;
import javax.cache.configuration.Factory;
import javax.cache.configuration.FactoryBuilder;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheWriter;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.MutableEntry;

/**
 * A database that a test shares with a member: a directory with a file for each key. A call is noted in {@code calls}, waits
 * while {@code <key>.slow} exists, and fails while {@code <key>.broken} does.
 */
public record Shelf(String directory)
        implements CacheLoader<Integer, String>, CacheWriter<Integer, String>, Closeable, Serializable {
    /** Counts its calls in its entry. */
    public record Increment() implements EntryProcessor<Integer, Integer, Integer>, Serializable {
        @Override
        public Integer process(MutableEntry<Integer, Integer> entry, Object... arguments) {
            entry.setValue(entry.exists() ? entry.getValue() + 1 : 1);
            return entry.getValue();
        }
    }

    /** Answers with the entry's value, and so has it loaded. */
    public record Look() implements EntryProcessor<Integer, String, String>, Serializable {
        @Override
        public String process(MutableEntry<Integer, String> entry, Object... arguments) {
            return entry.getValue();
        }
    }

    /** For a block, which can name only classes. */
    public static final class Echo implements CacheLoader<Integer, String> {
        @Override
        public String load(Integer key) {
            return "loaded " + key;
        }

        @Override
        public Map<Integer, String> loadAll(Iterable<? extends Integer> keys) {
            throw new UnsupportedOperationException();
        }
    }

    public static final class Listening implements Factory<CacheEntryCreatedListener<Integer, String>> {
        static final List<String> HEARD = Collections.synchronizedList(new ArrayList<>());

        @Override
        public CacheEntryCreatedListener<Integer, String> create() {
            return events -> events.forEach(event -> HEARD.add(event.getValue()));
        }
    }

    MutableConfiguration<Integer, String> configuration() {
        return new MutableConfiguration<Integer, String>()
                .setReadThrough(true)
                .setWriteThrough(true)
                .setCacheLoaderFactory(FactoryBuilder.factoryOf(this))
                .setCacheWriterFactory(FactoryBuilder.factoryOf(this));
    }

    @Override
    public String load(Integer key) {
        String value = read(key.toString());
        enter("load", key);
        return value;
    }

    @Override
    public Map<Integer, String> loadAll(Iterable<? extends Integer> keys) {
        Map<Integer, String> loaded = new HashMap<>();
        keys.forEach(key -> loaded.put(key, read(key.toString())));
        note("loadAll");
        return loaded;
    }

    @Override
    public void write(Cache.Entry<? extends Integer, ? extends String> entry) {
        enter("write", entry.getKey());
        set(entry.getKey().toString(), entry.getValue());
    }

    @Override
    public void writeAll(Collection<Cache.Entry<? extends Integer, ? extends String>> entries) {
        entries.forEach(this::write);
        entries.clear();
    }

    @Override
    public void delete(Object key) {
        enter("delete", key);
        set(key.toString(), null);
    }

    @Override
    public void deleteAll(Collection<?> keys) {
        keys.forEach(this::delete);
        keys.clear();
    }

    @Override
    public void close() {
        note("close");
    }

    List<String> calls() {
        return Objects.toString(read("calls"), "").lines().toList();
    }

    String read(String name) {
        try {
            return Files.exists(Path.of(directory, name)) ? Files.readString(Path.of(directory, name)) : null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Null removes the file. */
    void set(String name, String value) {
        try {
            if (value == null) {
                Files.deleteIfExists(Path.of(directory, name));
            } else {
                Files.writeString(Path.of(directory, name), value);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void enter(String call, Object key) {
        note(call + " " + key);
        for (int waits = 0; waits < 6000 && Files.exists(Path.of(directory, key + ".slow")); waits++) {
            LockSupport.parkNanos(10_000_000);
        }
        if (Files.exists(Path.of(directory, key + ".broken"))) {
            throw new IllegalStateException("the shelf is broken");
        }
    }

    private void note(String call) {
        try {
            Files.writeString(
                    Path.of(directory, "calls"), call + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
