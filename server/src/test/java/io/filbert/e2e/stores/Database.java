package io.filbert.e2e.stores;

import io.filbert.e2e.harness.MemberSpec;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.h2.tools.Server;

/** An H2 server on the loopback address, which members reach over JDBC. */
public final class Database implements AutoCloseable {

    static final String PASSWORD = "it's a: secret";

    final String url;

    private final Server server;
    private final Connection connection;

    public Database() {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        try {
            String name = "mem:stores" + UUID.randomUUID();
            connection = DriverManager.getConnection("jdbc:h2:" + name, "sa", PASSWORD);
            server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();
            url = "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/" + name;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        run("create table entries (map varchar, k varchar, v varchar, expires bigint, primary key (map, k))");
        run("create table calls (id bigint auto_increment primary key, map varchar, text varchar)");
        run("create index on calls (map)");
        run("create table rules (map varchar, k varchar, calls varchar, rule varchar)");
    }

    /** Gives a member the stores, and blocks for them. {@code blocks} has the keys of each pattern's store. */
    public MemberSpec install(MemberSpec spec, Map<String, String> blocks) {
        StringBuilder yaml = new StringBuilder("map:\n");
        blocks.forEach((name, keys) ->
                yaml.append("  \"%s\": {map-store: {properties: {url: \"%s\", password: \"%s\"}, %s}}\n"
                        .formatted(name, url, PASSWORD, keys.replace("Sql.", Sql.class.getName() + "$"))));
        return spec.userCode("", Sql.class).userJarOf(Server.class).settings(yaml.toString());
    }

    public void put(String map, String key, String value) {
        put(map, key, value, Long.MAX_VALUE);
    }

    public void put(String map, String key, String value, long expiresMillis) {
        run("merge into entries key (map, k) values (?, ?, ?, ?)", map, key, value, expiresMillis);
    }

    public Map<String, String> rows(String map) {
        return run("select k, v from entries where map = ?", map).stream()
                .collect(Collectors.toMap(row -> (String) row.get(0), row -> (String) row.get(1)));
    }

    long expiry(String map, String key) {
        return (Long) run("select expires from entries where map = ? and k = ?", map, key)
                .get(0)
                .get(0);
    }

    /** The calls that have begun, in order. */
    public List<String> calls(String map) {
        return run("select text from calls where map = ? order by id", map).stream()
                .map(row -> (String) row.get(0))
                .toList();
    }

    /** Likewise, and forgets them. */
    List<String> takeCalls(String map) {
        List<String> calls = calls(map);
        run("delete from calls where map = ?", map);
        return calls;
    }

    /** Makes the calls whose names match fail for a key, or for all with {@code *}. */
    public void fail(String map, String key, String calls) {
        run("insert into rules values (?, ?, ?, 'fail')", map, key, calls);
    }

    /** Likewise makes them hang. */
    public void hold(String map, String key, String calls) {
        run("insert into rules values (?, ?, ?, 'hold')", map, key, calls);
    }

    public void heal(String map) {
        run("delete from rules where map = ?", map);
    }

    @Override
    public void close() throws SQLException {
        server.stop();
        connection.close();
    }

    private List<List<Object>> run(String sql, Object... parameters) {
        try {
            return Sql.query(connection, sql, parameters);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
