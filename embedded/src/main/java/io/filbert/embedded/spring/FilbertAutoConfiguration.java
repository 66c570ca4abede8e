package io.filbert.embedded.spring;

import static java.util.Objects.requireNonNull;

import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.spring.context.SpringManagedContext;
import io.filbert.embedded.EmbeddedHazelcast;
import io.filbert.embedded.Filbert;
import io.filbert.embedded.FilbertBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.io.Resource;
import org.springframework.util.ClassUtils;

/**
 * Starts a member from the application's {@code Config} bean or file, and provides the {@code HazelcastInstance} as a
 * client of it. Spring Boot's own configuration comes after this one, finds that bean, and starts nothing.
 */
@AutoConfiguration(
        beforeName = {
            "org.springframework.boot.autoconfigure.hazelcast.HazelcastAutoConfiguration",
            "org.springframework.boot.hazelcast.autoconfigure.HazelcastAutoConfiguration"
        })
@ConditionalOnClass(HazelcastInstance.class)
@ConditionalOnProperty(name = "filbert.embedded.enabled", matchIfMissing = true)
@ConditionalOnMissingBean({HazelcastInstance.class, ClientConfig.class})
@Conditional(OnMemberSettings.class)
public class FilbertAutoConfiguration {
    /** What a session holds beside the application's classes. All of Spring has classes that run code when they are read. */
    private static final List<String> SESSION_CLASSES = List.of(
            "org.springframework.session.",
            "com.hazelcast.spring.session.",
            "org.springframework.security.",
            "org.springframework.web.servlet.FlashMap",
            "org.springframework.util.LinkedMultiValueMap",
            "org.springframework.util.MultiValueMapAdapter",
            "org.springframework.validation.",
            "org.springframework.context.support.DefaultMessageSourceResolvable");

    /** Spring Boot 3's and 4's. */
    private static final List<String> CONFIG_CUSTOMIZERS = List.of(
            "org.springframework.boot.autoconfigure.hazelcast.HazelcastConfigCustomizer",
            "org.springframework.boot.hazelcast.autoconfigure.HazelcastConfigCustomizer");

    @Bean
    static HibernateCache filbertHibernateCache(ConfigurableEnvironment environment) {
        return new HibernateCache(environment);
    }

    @Bean
    EmbeddedHazelcast embeddedHazelcast(
            ApplicationContext context,
            ObjectProvider<Config> configs,
            ObjectProvider<ClientCustomizer> customizers,
            HibernateCache hibernate)
            throws IOException, ReflectiveOperationException {
        ClassLoader loader = requireNonNull(context.getClassLoader());
        FilbertBuilder member = Filbert.builder().classLoader(loader);
        if (AutoConfigurationPackages.has(context.getAutowireCapableBeanFactory())) {
            AutoConfigurationPackages.get(context.getAutowireCapableBeanFactory())
                    .forEach(name -> member.allowClasses(name + "."));
        }
        if (ClassUtils.isPresent("org.springframework.session.Session", loader)) {
            SESSION_CLASSES.forEach(member::allowClasses);
        }
        Config config = configs.getIfAvailable();
        if (config == null) {
            Resource file = requireNonNull(new MemberFile(context.getEnvironment(), context).find());
            member.file(file.getURL());
            config = customized(file, context, loader);
        }
        return EmbeddedHazelcast.start(member, config, client -> {
            if (client.getManagedContext() == null
                    && ClassUtils.isPresent("com.hazelcast.spring.context.SpringManagedContext", loader)) {
                Injection.enable(client, context);
            }
            customizers.orderedStream().forEach(customizer -> customizer.customize(client));
            hibernate.name(client);
        });
    }

    /** Spring Boot makes JPA wait for the bean of this name. */
    @Bean(destroyMethod = "")
    HazelcastInstance hazelcastInstance(EmbeddedHazelcast embedded) {
        return embedded.instance();
    }

    @Bean(destroyMethod = "")
    Filbert filbertMember(EmbeddedHazelcast embedded) {
        return embedded.member();
    }

    /** Null if the application has no {@code HazelcastConfigCustomizer}, so that the member can read the file itself. */
    private static @Nullable Config customized(Resource file, ApplicationContext context, ClassLoader loader)
            throws IOException, ReflectiveOperationException {
        Config config = null;
        for (String name : CONFIG_CUSTOMIZERS) {
            if (ClassUtils.isPresent(name, loader)) {
                Class<?> type = ClassUtils.forName(name, loader);
                for (Object customizer :
                        context.getBeanProvider(type).orderedStream().toList()) {
                    config = config != null ? config : load(file);
                    type.getMethod("customize", Config.class).invoke(customizer, config);
                }
            }
        }
        return config;
    }

    private static Config load(Resource file) throws IOException {
        try (InputStream in = file.getInputStream()) {
            return Config.loadFromStream(in);
        }
    }

    /** For user code with {@code @SpringAware}. It is loaded only if the application has hazelcast-spring. */
    private static final class Injection {
        private Injection() {}

        static void enable(ClientConfig client, ApplicationContext context) {
            SpringManagedContext injection = new SpringManagedContext();
            injection.setApplicationContext(context);
            client.setManagedContext(injection);
        }
    }
}
