package example;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.MapLoaderLifecycleSupport;
import com.hazelcast.map.MapStore;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.h2.jdbcx.JdbcConnectionPool;

/** Runs on the members, on several threads at once. A write can come twice, so each is a MERGE. */
public final class PriceStore implements MapStore<String, Integer>, MapLoaderLifecycleSupport {

    private JdbcConnectionPool pool;

    @Override
    public void init(HazelcastInstance unused, Properties properties, String mapName) {
        pool = JdbcConnectionPool.create(
                properties.getProperty("url"), properties.getProperty("user"), properties.getProperty("password"));
    }

    @Override
    public void destroy() {
        pool.dispose();
    }

    @Override
    public Integer load(String product) {
        return loadAll(List.of(product)).get(product);
    }

    @Override
    public Map<String, Integer> loadAll(Collection<String> products) {
        return run("SELECT product, cents FROM prices WHERE product = ANY(?)", statement -> {
            statement.setObject(1, products.toArray(String[]::new));
            Map<String, Integer> prices = new HashMap<>();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    prices.put(rows.getString(1), rows.getInt(2));
                }
            }
            return prices;
        });
    }

    /** Null means that there is no initial load, and each price is loaded when it is first read. */
    @Override
    public Iterable<String> loadAllKeys() {
        return null;
    }

    @Override
    public void store(String product, Integer cents) {
        storeAll(Map.of(product, cents));
    }

    @Override
    public void storeAll(Map<String, Integer> prices) {
        run("MERGE INTO prices KEY (product) VALUES (?, ?)", statement -> {
            for (Map.Entry<String, Integer> price : prices.entrySet()) {
                statement.setString(1, price.getKey());
                statement.setInt(2, price.getValue());
                statement.addBatch();
            }
            return statement.executeBatch();
        });
    }

    @Override
    public void delete(String product) {
        deleteAll(List.of(product));
    }

    @Override
    public void deleteAll(Collection<String> products) {
        run("DELETE FROM prices WHERE product = ANY(?)", statement -> {
            statement.setObject(1, products.toArray(String[]::new));
            return statement.executeUpdate();
        });
    }

    private interface Work<T> {
        T with(PreparedStatement statement) throws SQLException;
    }

    private <T> T run(String sql, Work<T> work) {
        try (Connection connection = pool.getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setQueryTimeout(2);
            return work.with(statement);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
