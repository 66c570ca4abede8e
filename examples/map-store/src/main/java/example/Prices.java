package example;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.h2.tools.Server;

/** Starts a database, and uses it through a map. The arguments are the member's address and the database's port. */
public final class Prices {

    private Prices() {}

    public static void main(String[] args) throws SQLException {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        ClientConfig config = new ClientConfig().setProperty("hazelcast.logging.type", "none");
        config.getNetworkConfig().addAddress(args.length > 0 ? args[0] : "127.0.0.1:5701");
        config.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
        HazelcastInstance client = HazelcastClient.newHazelcastClient(config);
        Server database = Server.createTcpServer("-tcpPort", args.length > 1 ? args[1] : "9092")
                .start();
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:shop", "sa", "example");
                Statement sql = connection.createStatement()) {
            sql.execute("CREATE TABLE prices (product VARCHAR PRIMARY KEY, cents INT)");
            sql.execute("INSERT INTO prices VALUES ('tea', 350)");
            IMap<String, Integer> prices = client.getMap("prices");

            System.out.println("Read through: " + prices.get("tea"));

            prices.set("tea", 375);
            prices.set("tea", 400);
            System.out.println("In the map: " + prices.get("tea") + ", in the database: " + priceOfTea(sql));

            prices.flush();
            System.out.println("After the flush, in the database: " + priceOfTea(sql));
            prices.destroy();
        } finally {
            client.shutdown();
            database.stop();
        }
    }

    private static int priceOfTea(Statement sql) throws SQLException {
        try (ResultSet row = sql.executeQuery("SELECT cents FROM prices WHERE product = 'tea'")) {
            row.next();
            return row.getInt(1);
        }
    }
}
