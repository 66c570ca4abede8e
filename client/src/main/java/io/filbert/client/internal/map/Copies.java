package io.filbert.client.internal.map;

import io.filbert.client.IMap;
import java.util.AbstractCollection;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The results of {@code keySet}, {@code values} and {@code entrySet}. They are copies, as code written for Hazelcast
 * expects, and pass their own changes on to the map, as code written for {@link Map} expects.
 */
final class Copies {
    private Copies() {}

    /** An entry whose {@code setValue} writes to the map. */
    static final class WritingEntry<K, V> extends AbstractMap.SimpleEntry<K, V> {
        private final transient IMap<K, V> map;

        WritingEntry(IMap<K, V> map, K key, V value) {
            super(key, value);
            this.map = map;
        }

        @Override
        public V setValue(V value) {
            map.set(getKey(), value);
            return super.setValue(value);
        }
    }

    static <K> Set<K> keys(IMap<K, ?> map, Set<K> keys) {
        return new AbstractSet<>() {
            @Override
            public Iterator<K> iterator() {
                return removing(keys.iterator(), key -> key, map::delete);
            }

            @Override
            public int size() {
                return keys.size();
            }

            @Override
            public boolean contains(@Nullable Object key) {
                return keys.contains(key);
            }

            @Override
            public boolean remove(@Nullable Object key) {
                if (key != null && keys.contains(key)) {
                    map.delete(key);
                }
                return keys.remove(key);
            }
        };
    }

    static <K, V> Set<Map.Entry<K, V>> entries(IMap<K, V> map, Map<K, Map.Entry<K, V>> byKey) {
        return new AbstractSet<>() {
            @Override
            public Iterator<Map.Entry<K, V>> iterator() {
                return removing(byKey.values().iterator(), entry -> entry, entry -> map.delete(entry.getKey()));
            }

            @Override
            public int size() {
                return byKey.size();
            }

            @Override
            public boolean contains(@Nullable Object other) {
                return other instanceof Map.Entry<?, ?> entry && entry.equals(byKey.get(entry.getKey()));
            }
        };
    }

    static <K, V> Collection<V> values(Set<Map.Entry<K, V>> entries) {
        return new AbstractCollection<>() {
            @Override
            public Iterator<V> iterator() {
                return removing(entries.iterator(), Map.Entry::getValue, entry -> {});
            }

            @Override
            public int size() {
                return entries.size();
            }
        };
    }

    private static <S, T> Iterator<T> removing(Iterator<S> source, Function<S, T> shown, Consumer<S> remover) {
        return new Iterator<>() {
            private @Nullable S last;

            @Override
            public boolean hasNext() {
                return source.hasNext();
            }

            @Override
            public T next() {
                last = source.next();
                return shown.apply(last);
            }

            @Override
            public void remove() {
                if (last != null) {
                    remover.accept(last);
                    last = null;
                }
                source.remove();
            }
        };
    }
}
