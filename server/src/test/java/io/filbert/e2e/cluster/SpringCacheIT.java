package io.filbert.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.config.MapConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.spring.cache.HazelcastCacheManager;
import io.filbert.e2e.harness.EndToEnd;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Two instances of an ordinary Spring Cache application, written for Hazelcast, while a member is killed. */
@EndToEnd
@Tag("all")
final class SpringCacheIT {
    private static final int THREADS = 6;
    private static final int MAX_PRODUCTS = 200_000;

    /** How often each price was computed, by either instance. */
    private static final Map<Integer, Integer> LOADS = new ConcurrentHashMap<>();

    record Price(int product, long cents) {}

    static class Prices {
        @Cacheable(cacheNames = "prices", sync = true)
        public Price of(int product) {
            LOADS.merge(product, 1, Integer::sum);
            return new Price(product, product * 100L);
        }

        @CacheEvict(cacheNames = "prices", allEntries = true)
        public void forgetAll() {}
    }

    @Configuration
    @EnableCaching
    static class Application {
        @Bean
        CacheManager cacheManager(HazelcastInstance hazelcast) {
            hazelcast.getConfig().addMapConfig(new MapConfig("prices").setTimeToLiveSeconds(3600));
            return new HazelcastCacheManager(hazelcast);
        }

        @Bean
        Prices prices() {
            return new Prices();
        }
    }

    @Test
    @Tag("long")
    void eachValueIsComputedOnceThroughAFailover() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try (Cluster cluster = Cluster.of(3, "")) {
            cluster.startAll();
            try (var one = start(cluster.smartClient(0).instance());
                    var other = start(cluster.smartClient(1).instance())) {
                AtomicInteger calls = new AtomicInteger();
                AtomicInteger unknownOutcomes = new AtomicInteger();
                AtomicBoolean stop = new AtomicBoolean();
                List<Future<?>> users = new ArrayList<>();
                for (int i = 0; i < THREADS; i++) {
                    Prices prices = (i % 2 == 0 ? one : other).getBean(Prices.class);
                    users.add(threads.submit(() -> shop(prices, calls, unknownOutcomes, stop)));
                }
                Cluster.eventually().until(() -> calls.get() > 3000);

                cluster.member(0).kill();
                cluster.awaitSafe(1, 2);
                int callsAtRecovery = calls.get();
                Cluster.eventually().until(() -> calls.get() > callsAtRecovery + 3000);
                stop.set(true);
                for (Future<?> user : users) {
                    user.get();
                }

                // Only a write that was on its way to the killed member can fail, and then be computed again.
                assertThat(unknownOutcomes.get()).isLessThanOrEqualTo(THREADS);
                assertThat(LOADS.values().stream().mapToInt(loads -> loads - 1).sum())
                        .isLessThanOrEqualTo(unknownOutcomes.get());
                int loadsOfFirst = LOADS.get(0);
                one.getBean(Prices.class).forgetAll();
                assertThat(other.getBean(Prices.class).of(0).cents()).isZero();
                assertThat(LOADS.get(0)).isEqualTo(loadsOfFirst + 1);
            }
        } finally {
            threads.shutdownNow();
        }
    }

    /** All threads ask for the same products in the same order, so they contend for each. */
    private static void shop(Prices prices, AtomicInteger calls, AtomicInteger unknownOutcomes, AtomicBoolean stop) {
        for (int product = 0; product < MAX_PRODUCTS && !stop.get(); product++) {
            try {
                assertThat(prices.of(product)).isEqualTo(new Price(product, product * 100L));
                calls.incrementAndGet();
            } catch (RuntimeException e) {
                assertThat(e).hasStackTraceContaining("TargetDisconnectedException");
                unknownOutcomes.incrementAndGet();
            }
        }
    }

    private static AnnotationConfigApplicationContext start(HazelcastInstance hazelcast) {
        var context = new AnnotationConfigApplicationContext();
        context.getBeanFactory().registerSingleton("hazelcast", hazelcast);
        context.register(Application.class);
        context.refresh();
        return context;
    }
}
