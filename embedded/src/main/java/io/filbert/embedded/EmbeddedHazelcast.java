package io.filbert.embedded;

import static java.util.Objects.requireNonNull;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import io.filbert.server.usercode.hazelcast.Serialization;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Stands where {@code Hazelcast.newHazelcastInstance} stood: a member in this JVM, and Hazelcast's client of it. The
 * application supplies Hazelcast's jar.
 *
 * <pre>{@code
 * try (EmbeddedHazelcast embedded = EmbeddedHazelcast.start(config)) {
 *     HazelcastInstance hazelcast = embedded.instance();
 * }
 * }</pre>
 */
public final class EmbeddedHazelcast implements AutoCloseable {
    private final Filbert member;
    private final HazelcastInstance instance;
    private final ConfigBeans beans;

    private EmbeddedHazelcast(Filbert member, HazelcastInstance instance, ConfigBeans beans) {
        this.member = member;
        this.instance = instance;
        this.beans = beans;
    }

    /**
     * Starts a member as from a file with these settings. Their serializers and map stores may be objects.
     *
     * @throws StartException if it cannot, or if they ask for something that Filbert lacks
     */
    public static EmbeddedHazelcast start(Config config) {
        return start(Filbert.builder(), requireNonNull(config, "config"), client -> {});
    }

    /**
     * Starts a member with the builder's settings.
     *
     * @throws StartException if it cannot
     */
    public static EmbeddedHazelcast start(FilbertBuilder member) {
        return start(member, null, client -> {});
    }

    /**
     * Starts a member, and lets the caller adjust the client.
     *
     * @param config if it is given, it takes the place of the builder's file
     * @param client may add credentials, near caches or listeners
     * @throws StartException if it cannot
     */
    public static EmbeddedHazelcast start(
            FilbertBuilder builder, @Nullable Config config, Consumer<ClientConfig> client) {
        FilbertBuilder settings = builder.copy();
        if (config != null) {
            settings.read("Config", () -> ConfigText.of(config), false);
            if (config.getClassLoader() != null) {
                settings.classLoader(config.getClassLoader());
            }
        }
        ConfigBeans beans = new ConfigBeans(config);
        Filbert member = settings.start(beans);
        try {
            ClientConfig own = clientConfig(List.of(member));
            if (config != null) {
                own.setSerializationConfig(config.getSerializationConfig())
                        .setManagedContext(config.getManagedContext());
                String name = config.getInstanceName();
                if (name != null && HazelcastClient.getHazelcastClientByName(name) == null) {
                    own.setInstanceName(name);
                }
            }
            client.accept(own);
            beans.context = own.getManagedContext();
            HazelcastInstance instance = HazelcastClient.newHazelcastClient(own);
            beans.client.complete(instance);
            return new EmbeddedHazelcast(member, instance, beans);
        } catch (RuntimeException | Error e) {
            beans.client.completeExceptionally(e);
            member.close();
            throw e;
        }
    }

    /** Returns new settings for a client of these members: their addresses, cluster name and serialization. */
    public static ClientConfig clientConfig(List<Filbert> members) {
        Filbert first = members.get(0);
        ClientConfig config = new ClientConfig()
                .setClusterName(first.clusterName())
                .setClassLoader(requireNonNull(first.config.application()).loader())
                .setSerializationConfig(Serialization.configOf(first.config.userCode()))
                .setProperty("hazelcast.logging.type", "slf4j");
        config.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
        members.forEach(member -> config.getNetworkConfig().addAddress(member.address()));
        return config;
    }

    /** The client. Shutting it down leaves the member running. */
    public HazelcastInstance instance() {
        return instance;
    }

    public Filbert member() {
        return member;
    }

    /** Shuts the client down and closes the member. */
    @Override
    public void close() {
        // A store that uses the client needs it for its last writes. Otherwise it is spared the loss of its member.
        if (beans.userCodeHasCalled) {
            member.close();
        }
        try {
            instance.shutdown();
        } finally {
            member.close();
        }
    }
}
