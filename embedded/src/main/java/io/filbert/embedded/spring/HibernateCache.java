package io.filbert.embedded.spring;

import com.hazelcast.client.config.ClientConfig;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/**
 * Points Hibernate's second-level cache at the application's client. Left alone, it would find no member of Hazelcast's in
 * this JVM, and start one. The properties are set before any bean is made, so the client's name is chosen here.
 */
final class HibernateCache implements BeanFactoryPostProcessor {
    private static final String CACHE = "spring.jpa.properties.hibernate.cache.";
    private static final String CLIENT_NAME = CACHE + "hazelcast.native_client_instance_name";
    private static final String USES_CLIENT = CACHE + "hazelcast.use_native_client";

    private final ConfigurableEnvironment environment;
    private @Nullable String clientName;

    HibernateCache(ConfigurableEnvironment environment) {
        this.environment = environment;
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        if (environment.getProperty(USES_CLIENT, Boolean.class, false)) {
            clientName = environment.getProperty(CLIENT_NAME);
        } else if (environment.getProperty(CACHE + "region.factory_class", "").contains("azelcast")) {
            clientName = "filbert-" + UUID.randomUUID();
            Map<String, Object> properties = Map.of(
                    USES_CLIENT,
                    "true",
                    CLIENT_NAME,
                    clientName,
                    CACHE + "hazelcast.shutdown_on_session_factory_close",
                    "false");
            environment.getPropertySources().addFirst(new MapPropertySource("filbertHibernateCache", properties));
        }
    }

    /** Gives the client the name by which Hibernate will look for it. */
    void name(ClientConfig client) {
        if (clientName != null) {
            client.setInstanceName(clientName);
        }
    }
}
