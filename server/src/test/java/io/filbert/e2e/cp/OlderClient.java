package io.filbert.e2e.cp;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.cp.CPSubsystem;
import io.filbert.e2e.harness.MemberProcess;
import java.lang.reflect.Method;
import java.util.stream.Stream;

/** The Java client that {@link OlderHazelcast} loads, pointed at the test's members and at nothing else. */
record OlderClient(HazelcastInstance instance) implements AutoCloseable {
    static OlderClient of(MemberProcess... members) {
        var config = new ClientConfig();
        config.setClusterName(members[0].clusterName());
        config.setProperty("hazelcast.logging.type", "none");
        config.setProperty("hazelcast.phone.home.enabled", "false");
        Stream.of(members).forEach(member -> config.getNetworkConfig().addAddress(member.address()));
        config.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
        config.getConnectionStrategyConfig()
                .getConnectionRetryConfig()
                .setInitialBackoffMillis(100)
                .setMaxBackoffMillis(500)
                .setClusterConnectTimeoutMillis(60_000);
        return new OlderClient(HazelcastClient.newHazelcastClient(config));
    }

    CPSubsystem cp() {
        return instance.getCPSubsystem();
    }

    /** Ends as a crashed application does. It has to forget its sessions first, or it would close them even so. */
    void vanish() throws ReflectiveOperationException {
        Object client = instance.getClass().getField("client").get(instance);
        Object sessions = client.getClass().getMethod("getProxySessionManager").invoke(client);
        Method forget = sessions.getClass().getSuperclass().getDeclaredMethod("resetInternalState");
        forget.setAccessible(true);
        forget.invoke(sessions);
        instance.getLifecycleService().terminate();
    }

    @Override
    public void close() {
        instance.shutdown();
    }
}
