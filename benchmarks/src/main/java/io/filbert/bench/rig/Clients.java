package io.filbert.bench.rig;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.HazelcastInstance;

/** The official Java client, with its defaults except that it looks for members nowhere but on loopback. */
public final class Clients {
    /** The map that gridload uses too. */
    public static final String MAP = "load";

    private static final int CONNECT_MILLIS = 60_000;

    private Clients() {}

    public static HazelcastInstance connect(int port) {
        ClientConfig config = new ClientConfig();
        config.setProperty("hazelcast.logging.type", "none");
        config.setProperty("hazelcast.phone.home.enabled", "false");
        config.getNetworkConfig().addAddress("127.0.0.1:" + port);
        config.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
        config.getConnectionStrategyConfig().getConnectionRetryConfig().setClusterConnectTimeoutMillis(CONNECT_MILLIS);
        return HazelcastClient.newHazelcastClient(config);
    }

    /** The key that gridload uses for a number. */
    public static String key(long number) {
        return "key:" + Long.toString(1_000_000_000_000L + number).substring(1);
    }
}
