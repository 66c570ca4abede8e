package io.filbert.server.usercode.hazelcast;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.filbert.server.config.CacheConfig;
import io.filbert.server.config.CacheConfig.Source;
import io.filbert.server.usercode.CacheCode;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import javax.cache.expiry.Duration;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheLoaderException;
import javax.cache.integration.CacheWriter;
import javax.cache.integration.CacheWriterException;
import javax.cache.processor.EntryProcessor;
import org.jspecify.annotations.Nullable;

/** Runs one cache's loader, writer, expiry policy and processors. */
final class CacheParts implements CacheCode.Parts {
    private final JCacheAdapter factories;
    private final HazelcastAdapter objects;
    private final Lazy<CacheLoader<Object, Object>> loader;
    private final Lazy<CacheWriter<Object, Object>> writer;
    private final Lazy<ExpiryPolicy> expiry;

    /** Has a lock of its own, so that a writer that is slow to connect holds up no loader. */
    private final class Lazy<T> {
        private final @Nullable Source source;
        private @Nullable T made;
        private boolean closed;

        Lazy(@Nullable Source source) {
            this.source = source;
        }

        @SuppressWarnings("unchecked") // A wrong type fails in the call, as it would in Hazelcast.
        synchronized T get() {
            if (closed) {
                throw new IllegalStateException("The cache was destroyed or changed during this call");
            }
            if (made == null) {
                made = (T) factories.factoryOf(requireNonNull(source)).create();
            }
            return made;
        }

        synchronized void close(List<Exception> failures) {
            closed = true;
            try {
                if (made instanceof Closeable resource) {
                    resource.close();
                }
            } catch (IOException | RuntimeException e) {
                failures.add(e);
            }
        }
    }

    CacheParts(JCacheAdapter factories, CacheConfig config) {
        this.factories = factories;
        objects = factories.objects;
        loader = new Lazy<>(config.loader());
        writer = new Lazy<>(config.writer());
        expiry = new Lazy<>(config.expiry());
    }

    @Override
    public byte @Nullable [] load(byte[] key) {
        return objects.write(loadObject(objects.read(key)));
    }

    @Override
    public List<byte @Nullable []> loadAll(List<byte[]> keys) {
        List<Object> asked =
                keys.stream().map(key -> requireNonNull(objects.read(key))).toList();
        Map<Object, Object> loaded =
                requireNonNullElse(loading(() -> loader.get().loadAll(new LinkedHashSet<>(asked))), Map.of());
        List<byte @Nullable []> values = new ArrayList<>();
        asked.forEach(key -> values.add(objects.write(loaded.get(key))));
        return values;
    }

    @Override
    public void write(byte[] key, byte[] value) {
        CacheEntry entry = new CacheEntry(objects.read(key), objects.read(value));
        writing(() -> writer.get().write(entry));
    }

    @Override
    public void delete(byte[] key) {
        Object given = objects.read(key);
        writing(() -> writer.get().delete(given));
    }

    @Override
    public long duration(byte @Nullable [] given, CacheCode.Moment moment) {
        ExpiryPolicy policy = given == null ? expiry.get() : objects.asCode(objects.read(given), ExpiryPolicy.class);
        Duration duration;
        try {
            duration = switch (moment) {
                case CREATION -> policy.getExpiryForCreation();
                case ACCESS -> policy.getExpiryForAccess();
                case UPDATE -> policy.getExpiryForUpdate();
            };
        } catch (RuntimeException failure) {
            // JCache asks for a default then.
            return CacheCode.UNCHANGED;
        }
        if (duration == null) {
            return CacheCode.UNCHANGED;
        }
        return duration.isEternal()
                ? Long.MAX_VALUE
                : Math.max(0, duration.getTimeUnit().toMillis(duration.getDurationAmount()));
    }

    @Override
    @SuppressWarnings("unchecked") // As above.
    public CacheCode.Invoked invoke(
            byte[] processor, List<byte[]> arguments, byte[] key, byte @Nullable [] value, boolean readsThrough) {
        EntryProcessor<Object, Object, Object> code = objects.asCode(objects.read(processor), EntryProcessor.class);
        InvokedEntry entry = new InvokedEntry(objects, key, value, readsThrough ? this::loadObject : absent -> null);
        return entry.outcome(
                code.process(entry, arguments.stream().map(objects::read).toArray()));
    }

    @Override
    public List<Exception> close() {
        List<Exception> failures = new ArrayList<>();
        List.of(loader, writer, expiry).forEach(part -> part.close(failures));
        return failures;
    }

    private @Nullable Object loadObject(@Nullable Object key) {
        return loading(() -> loader.get().load(key));
    }

    private static <T> @Nullable T loading(Supplier<T> call) {
        try {
            return call.get();
        } catch (Exception e) {
            throw e instanceof CacheLoaderException own ? own : new CacheLoaderException(e);
        }
    }

    private static void writing(Runnable call) {
        try {
            call.run();
        } catch (Exception e) {
            throw e instanceof CacheWriterException own ? own : new CacheWriterException(e);
        }
    }
}
