package io.filbert.e2e.client;

import static io.filbert.e2e.client.OwnClients.join;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.client.FilbertClient;
import io.filbert.client.spring.FilbertCacheManager;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.SharedMembers;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Configuration;

/** Spring's annotations on Filbert's client, with no settings. */
@EndToEnd
final class OwnSpringCacheIT {
    private static final AtomicInteger LOADS = new AtomicInteger();

    record Price(UUID offer, Instant since, List<String> notes) {}

    @Configuration
    @EnableCaching
    static class Prices {
        @Cacheable("own-prices")
        public Price of(String item, int amount) {
            return LOADS.incrementAndGet() > 0 && amount > 0
                    ? new Price(UUID.randomUUID(), Instant.now(), List.of(item))
                    : null;
        }

        @Cacheable(cacheNames = "own-prices", sync = true)
        public List<Price> all() {
            return List.of(of("any", 1));
        }

        @Cacheable("own-prices")
        public CompletableFuture<Price> later(String item) {
            return CompletableFuture.completedFuture(of(item, 1));
        }

        @CacheEvict("own-prices")
        public void forget(String item, int amount) {}
    }

    @Test
    void eachResultIsLoadedOnceUntilItIsEvicted() {
        try (FilbertClient client = OwnClients.builder(SharedMembers.filbert()).connect();
                var context = new AnnotationConfigApplicationContext()) {
            context.registerBean(CacheManager.class, () -> new FilbertCacheManager(client));
            context.register(Prices.class);
            context.refresh();
            Prices prices = context.getBean(Prices.class);

            Price tea = prices.of("tea", 1);
            assertThat(prices.of("tea", 1)).isEqualTo(tea);
            assertThat(prices.of("tea", 0)).isNull();
            assertThat(prices.of("tea", 0)).isNull();
            assertThat(prices.all()).isEqualTo(prices.all());
            assertThat(join(prices.later("milk"))).isEqualTo(join(prices.later("milk")));
            assertThat(LOADS).hasValue(4);

            prices.forget("tea", 1);
            assertThat(prices.of("tea", 1)).isNotEqualTo(tea);

            Cache cache = context.getBean(CacheManager.class).getCache("own-prices");
            assertThatThrownBy(() -> cache.get("broken", () -> {
                        throw new IllegalStateException("no price");
                    }))
                    .isInstanceOf(Cache.ValueRetrievalException.class);
            assertThat(client.getMap("own-prices").isLocked("broken")).isFalse();
            cache.clear();
            assertThat(client.getMap("own-prices").size()).isZero();
            client.getMap("own-prices").destroy();
        }
    }
}
