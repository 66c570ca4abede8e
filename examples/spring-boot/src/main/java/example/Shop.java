package example;

import javax.cache.CacheManager;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.orm.jpa.HibernatePropertiesCustomizer;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.context.event.EventListener;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.session.events.SessionDestroyedEvent;

/** A small shop. It is written for Hazelcast, and knows nothing of Filbert. */
@SpringBootApplication
@EnableCaching
public class Shop {
    public static void main(String[] args) {
        SpringApplication.run(Shop.class, args);
    }

    @Bean
    UserDetailsService users(@Value("${password}") String password) {
        return new InMemoryUserDetailsManager(
                User.withUsername("ann").password("{noop}" + password).build(),
                User.withUsername("bob").password("{noop}" + password).build());
    }

    /** Hibernate shares the cache manager that Spring Boot makes, and with it the client. */
    @Bean
    @Profile("jcache")
    HibernatePropertiesCustomizer hibernateOnJCache(CacheManager caches) {
        return properties -> properties.put("hibernate.javax.cache.cache_manager", caches);
    }

    @EventListener
    void ended(SessionDestroyedEvent event) {
        LoggerFactory.getLogger(Shop.class).info("{} {}", event.getClass().getSimpleName(), event.getSessionId());
    }
}
