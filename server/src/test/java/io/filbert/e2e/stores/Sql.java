package io.filbert.e2e.stores;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.EntryLoader.MetadataAwareValue;
import com.hazelcast.map.EntryProcessor;
import com.hazelcast.map.EntryStore;
import com.hazelcast.map.MapInterceptor;
import com.hazelcast.map.MapLoader;
import com.hazelcast.map.MapLoaderLifecycleSupport;
import com.hazelcast.map.MapStore;
import com.hazelcast.map.MapStoreFactory;
import com.hazelcast.map.PostProcessingMapStore;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.h2.jdbcx.JdbcConnectionPool;

/** What an operator would put on the members: stores over JDBC. They note each call, and obey the {@link Database}'s rules. */
public final class Sql {

    private Sql() {}

    /** One map's rows. */
    static class Table implements MapLoaderLifecycleSupport {

        private JdbcConnectionPool pool;
        private String map;

        @Override
        public void init(HazelcastInstance instance, Properties properties, String mapName) {
            map = mapName;
            pool = JdbcConnectionPool.create(properties.getProperty("url"), "sa", properties.getProperty("password"));
            pool.setMaxConnections(100);
        }

        @Override
        public void destroy() {
            run("insert into calls (map, text) values (?, 'destroy')");
            pool.dispose();
        }

        public Iterable<String> loadAllKeys() {
            if (!map.contains("initial")) {
                return null;
            }
            note("loadAllKeys", List.of("*"));
            return run("select k from entries where map = ?").stream()
                    .map(row -> (String) row.get(0))
                    .toList();
        }

        public void delete(String key) {
            note("delete", List.of(key));
            run("delete from entries where map = ? and k = ?", key);
        }

        public void deleteAll(Collection<String> keys) {
            note("deleteAll", keys);
            keys.forEach(key -> run("delete from entries where map = ? and k = ?", key));
        }

        <V> Map<String, V> read(String call, Collection<String> keys, BiFunction<String, Long, V> value) {
            Map<String, V> found = new HashMap<>();
            for (List<Object> row : run("select k, v, expires from entries where map = ? and k = any(?)", (Object)
                    keys.toArray(String[]::new))) {
                found.put((String) row.get(0), value.apply((String) row.get(1), (Long) row.get(2)));
            }
            // So a load that is held has read what will be out of date.
            note(call, keys);
            return found;
        }

        void write(String key, String value, long expires) {
            run("merge into entries (map, k, v, expires) key (map, k) values (?, ?, ?, ?)", key, value, expires);
        }

        /** An item is a key, or {@code key=value}. */
        void note(String call, Collection<String> items) {
            run("insert into calls (map, text) values (?, ?)", call + " " + String.join(",", new TreeSet<>(items)));
            Object subjects = items.stream().map(item -> item.split("=", -1)[0]).toArray(String[]::new);
            while (true) {
                List<List<Object>> rules = run(
                        "select rule from rules where map = ? and (k = any(?) or k = '*') and ? regexp calls",
                        subjects,
                        call);
                if (rules.contains(List.of("fail"))) {
                    throw new IllegalStateException("the database says no");
                }
                if (rules.isEmpty()) {
                    return;
                }
                LockSupport.parkNanos(20_000_000);
            }
        }

        /** The first parameter is the map. */
        private List<List<Object>> run(String sql, Object... parameters) {
            try (Connection connection = pool.getConnection()) {
                return query(
                        connection,
                        sql,
                        Stream.concat(Stream.of(map), Stream.of(parameters)).toArray());
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    static List<List<Object>> query(Connection connection, String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            List<List<Object>> rows = new ArrayList<>();
            for (ResultSet result = statement.execute() ? statement.getResultSet() : null;
                    result != null && result.next(); ) {
                List<Object> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(result.getObject(column));
                }
                rows.add(row);
            }
            return rows;
        }
    }

    public static class Loader extends Table implements MapLoader<String, String> {

        @Override
        public String load(String key) {
            return read("load", List.of(key), (value, expires) -> value).get(key);
        }

        @Override
        public Map<String, String> loadAll(Collection<String> keys) {
            return read("loadAll", keys, (value, expires) -> value);
        }
    }

    @SuppressWarnings("serial") // It is sent before it has any state.
    public static final class Store extends Loader implements MapStore<String, String>, Serializable {

        @Override
        public void store(String key, String value) {
            note("store", List.of(key + "=" + value));
            write(key, value, Long.MAX_VALUE);
        }

        @Override
        public void storeAll(Map<String, String> entries) {
            note("storeAll", entries.entrySet().stream().map(Object::toString).toList());
            entries.forEach((key, value) -> write(key, value, Long.MAX_VALUE));
        }
    }

    public static final class Timed extends Table implements EntryStore<String, String> {

        @Override
        public MetadataAwareValue<String> load(String key) {
            return loadAll(List.of(key)).get(key);
        }

        @Override
        public Map<String, MetadataAwareValue<String>> loadAll(Collection<String> keys) {
            return read("load", keys, MetadataAwareValue::new);
        }

        @Override
        public void store(String key, MetadataAwareValue<String> value) {
            write(key, value.getValue(), value.getExpirationTime());
        }

        @Override
        public void storeAll(Map<String, MetadataAwareValue<String>> entries) {
            entries.forEach(this::store);
        }
    }

    /** Adds to each list that it stores, as a database adds a generated id. */
    public static final class Stamping extends Table implements MapStore<String, List<String>>, PostProcessingMapStore {

        @Override
        public List<String> load(String key) {
            return null;
        }

        @Override
        public Map<String, List<String>> loadAll(Collection<String> keys) {
            return Map.of();
        }

        @Override
        public void store(String key, List<String> value) {
            value.add("stamp");
        }

        @Override
        public void storeAll(Map<String, List<String>> entries) {
            entries.forEach(this::store);
        }
    }

    public static final class Factory implements MapStoreFactory<String, String> {

        @Override
        public MapLoader<String, String> newMapStore(String mapName, Properties properties) {
            return mapName.contains("loader") ? new Loader() : new Store();
        }
    }

    /** Appends to the value, or with no suffix removes it. Returns the value that it has found. */
    public static final class Append implements EntryProcessor<String, String, String> {

        private static final long serialVersionUID = 1;

        private final String suffix;

        Append(String suffix) {
            this.suffix = suffix;
        }

        @Override
        public String process(Map.Entry<String, String> entry) {
            String found = entry.getValue();
            entry.setValue(suffix == null ? null : Objects.toString(found, "") + suffix);
            return found;
        }
    }

    /** Joins what is put to what was there, and shouts what is read. */
    public record Joining() implements MapInterceptor {
        @Override
        public Object interceptPut(Object oldValue, Object newValue) {
            return oldValue == null ? null : oldValue + "+" + newValue;
        }

        @Override
        public Object interceptGet(Object value) {
            return value == null ? null : value + "!";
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
}
