package io.filbert.e2e.client;

import static io.filbert.e2e.harness.Heard.soon;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static io.filbert.e2e.client.OwnClients.join;
import io.filbert.client.FilbertClient;
import io.filbert.client.ICollection;
import io.filbert.client.IQueue;
import io.filbert.client.ISet;
import io.filbert.client.IList;
import io.filbert.client.ITopic;
import io.filbert.client.IMap;
import io.filbert.client.MultiMap;
import io.filbert.client.ObjectInfo;
import io.filbert.client.FlakeIdGenerator;
import io.filbert.client.listener.ItemListener;
import io.filbert.client.listener.ItemEvent;
import io.filbert.client.cp.IAtomicLong;
import io.filbert.client.cp.IAtomicReference;
import io.filbert.client.cp.FencedLock;
import io.filbert.client.cp.ISemaphore;
import io.filbert.client.cp.ICountDownLatch;
import io.filbert.client.cp.LockOwnershipLostException;
import io.filbert.client.spring.FilbertCacheManager;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.SharedMembers;
import io.filbert.e2e.harness.MemberSpec;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.ArrayList;
import java.util.UUID;
import java.util.NoSuchElementException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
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
            return LOADS.incrementAndGet() > 0 && amount > 0 ? new Price(UUID.randomUUID(), Instant.now(), List.of(item)) : null;
        }

        @Cacheable(cacheNames = "own-prices", sync = true)
        public List<Price> all() { return List.of(of("any", 1)); }

        @Cacheable("own-prices")
        public CompletableFuture<Price> later(String item) { return CompletableFuture.completedFuture(of(item, 1)); }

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
            assertThatThrownBy(() -> cache.get("broken", () -> { throw new IllegalStateException("no price"); })).isInstanceOf(Cache.ValueRetrievalException.class);
            assertThat(client.getMap("own-prices").isLocked("broken")).isFalse();
            cache.clear();
            assertThat(client.getMap("own-prices").size()).isZero();
            client.getMap("own-prices").destroy();
        }
    }
}
