package io.filbert.embedded.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.EntryProcessor;
import com.hazelcast.map.IMap;
import com.hazelcast.spring.context.SpringAware;
import io.filbert.embedded.Filbert;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.hazelcast.HazelcastConfigCustomizer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** The ways in which a Spring Boot application describes its member. */
final class AutoConfigurationIT {
    private static final Map<String, Object> FILE = Map.of("spring.hazelcast.config", "classpath:shop/hazelcast.xml");

    @EnableAutoConfiguration
    static class Application {}

    @Test
    void aFileOnTheClassPathWithAnImport() {
        Filbert member;
        try (var context = start(FILE, beans -> {})) {
            member = context.getBean(Filbert.class);
            assertThat(member.clusterName()).isEqualTo("shop");
            assertThat(ttlMillisOf("offers", context)).isEqualTo(600_000);
            assertThat(Hazelcast.getAllHazelcastInstances()).isEmpty();
        }
        assertThat(member.isRunning()).isFalse();
    }

    @Test
    void aFileWithACustomizer() {
        HazelcastConfigCustomizer carts = config -> config.getMapConfig("carts").setTimeToLiveSeconds(60);
        try (var context = start(FILE, beans -> beans.registerBean(HazelcastConfigCustomizer.class, () -> carts))) {
            assertThat(ttlMillisOf("offers", context)).isEqualTo(600_000);
            assertThat(ttlMillisOf("carts", context)).isEqualTo(60_000);
        }
    }

    @Test
    void aConfigBeanAndAProcessorThatSpringInjects() {
        Config config = new Config();
        config.getNetworkConfig().setPort(0).getJoin().getAutoDetectionConfig().setEnabled(false);
        config.getMapConfig("carts").setTimeToLiveSeconds(90);
        try (var context =
                start(Map.of("greeting", "Hello"), beans -> beans.registerBean(Config.class, () -> config))) {
            assertThat(ttlMillisOf("carts", context)).isEqualTo(90_000);
            IMap<String, String> carts =
                    context.getBean(HazelcastInstance.class).getMap("carts");
            assertThat(carts.executeOnKey("ann", new Greeter())).isEqualTo("Hello, ann");
        }
    }

    @Test
    void aClientCustomizerLogsIn(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(
                directory.resolve("filbert.yaml"), "filbert: {network: {port: 0}, security: {password: open-sesame}}");
        ClientCustomizer login =
                client -> client.getSecurityConfig().setUsernamePasswordIdentityConfig("filbert", "open-sesame");
        try (var context = start(
                Map.of("spring.hazelcast.config", "file:" + file),
                beans -> beans.registerBean(ClientCustomizer.class, () -> login))) {
            assertThat(ttlMillisOf("carts", context)).isEqualTo(Long.MAX_VALUE);
        }
    }

    @Test
    void aClientStaysAClientAndNoSettingsStartNothing(@TempDir Path directory) throws IOException {
        try (Filbert elsewhere = Filbert.start()) {
            Path file = Files.writeString(directory.resolve("client.yaml"), """
                    hazelcast-client:
                      network: {cluster-members: ['%s'], auto-detection: {enabled: false}}
                    """.formatted(elsewhere.address()));
            try (var context = start(Map.of("spring.hazelcast.config", "file:" + file), beans -> {})) {
                assertThat(context.getBeanNamesForType(Filbert.class)).isEmpty();
                assertThat(ttlMillisOf("carts", context)).isEqualTo(Long.MAX_VALUE);
            }
        }
        try (var context = start(Map.of(), beans -> {})) {
            assertThat(context.getBeanNamesForType(HazelcastInstance.class)).isEmpty();
        }
    }

    private static AnnotationConfigApplicationContext start(
            Map<String, Object> properties, Consumer<AnnotationConfigApplicationContext> beans) {
        var context = new AnnotationConfigApplicationContext();
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", properties));
        beans.accept(context);
        context.register(Application.class);
        context.refresh();
        return context;
    }

    private static long ttlMillisOf(String name, AnnotationConfigApplicationContext context) {
        IMap<String, String> map = context.getBean(HazelcastInstance.class).getMap(name);
        map.set("key", "value");
        return map.getEntryView("key").getTtl();
    }

    @SpringAware
    static final class Greeter implements EntryProcessor<String, String, String> {
        @Value("${greeting}")
        transient String greeting;

        @Override
        public String process(Map.Entry<String, String> entry) {
            return greeting + ", " + entry.getKey();
        }
    }
}
