package io.filbert.e2e.cache;

import static io.filbert.e2e.cache.Managers.configOf;
import static io.filbert.e2e.cache.Managers.find;
import static io.filbert.e2e.cache.Managers.managerOf;
import static io.filbert.e2e.cache.Managers.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.hazelcast.cache.ICache;
import com.hazelcast.client.impl.protocol.ClientMessage;
import com.hazelcast.client.impl.protocol.codec.CacheCreateConfigCodec;
import com.hazelcast.client.impl.protocol.codec.CacheEntryProcessorCodec;
import com.hazelcast.client.impl.protocol.codec.CacheGetCodec;
import com.hazelcast.client.impl.protocol.codec.CacheIterateEntriesCodec;
import com.hazelcast.client.impl.protocol.codec.CachePutAllCodec;
import com.hazelcast.client.impl.protocol.codec.CacheReplaceCodec;
import com.hazelcast.client.impl.protocol.codec.CacheSetExpiryPolicyCodec;
import com.hazelcast.client.impl.protocol.codec.holder.CacheConfigHolder;
import com.hazelcast.config.CacheConfig;
import com.hazelcast.internal.serialization.Data;
import com.hazelcast.internal.serialization.SerializationService;
import com.hazelcast.internal.serialization.impl.DefaultSerializationServiceBuilder;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.RawClient;
import io.filbert.e2e.harness.SharedMembers;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.cache.Cache;
import javax.cache.configuration.FactoryBuilder;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.Duration;
import javax.cache.expiry.TouchedExpiryPolicy;
import org.junit.jupiter.api.Test;

/** The contract on Filbert, and what only Filbert promises. */
final class CacheIT extends CacheContract {
    private static final int INTERNAL_ERROR = 18;

    @Override
    MemberProcess member() {
        return SharedMembers.filbert();
    }

    @Test
    void theMemberCountsWhileStatisticsAreOn() {
        CacheConfig<Integer, Integer> config = new CacheConfig<>();
        config.getEvictionConfig().setSize(10);
        ICache<Integer, Integer> cache = newCache(config);
        assertThat(metricsOf(cache)).isEmpty();
        manager.enableStatistics(cache.getName(), true);

        cache.put(1, 1);
        cache.get(1);
        cache.get(2);
        cache.replace(1, 5, 6);
        cache.getAndRemove(1);
        cache.putAll(numbers(30));

        assertThat(metricsOf(cache))
                .containsOnly(
                        entry("hits", 3.0),
                        entry("misses", 1.0),
                        entry("puts", 31.0),
                        entry("removes", 1.0),
                        entry("expirations", 0.0),
                        entry("evictions", 20.0));
        try (Client other = Client.smart(member())) {
            assertThat(configOf(find(managerOf(other), cache.getName())).isStatisticsEnabled())
                    .isTrue();
        }
    }

    @Test
    void aSynchronousListenerIsAwaitedAlsoBesideAnAsynchronousOne() {
        ICache<Integer, Integer> cache = newCache(new MutableConfiguration<>());
        for (int i = 0; i < 3; i++) {
            new CacheEvents(cache, false, 0);
        }
        List<String> events = new CacheEvents(cache, true, 20).events;
        for (int key = 0; key < 5; key++) {
            cache.put(key, key);
            assertThat(events).hasSize(key + 1);
        }
    }

    @Test
    void removingAllWaitsForTheSynchronousListeners() {
        ICache<Integer, Integer> cache = newCache(new MutableConfiguration<>());
        cache.putAll(numbers(1000));
        List<String> events = new CacheEvents(cache, true, 1).events;
        cache.removeAll(Set.of(1, 2, 3, -1));
        assertThat(events).hasSize(3);
        cache.removeAll();
        assertThat(events).hasSize(1000);
        assertThat(cache.size()).isZero();
    }

    @Test
    void whatTheMemberCannotServeIsRefusedWhenTheCacheIsCreated() {
        assertThatThrownBy(() -> newCache(
                        new MutableConfiguration<>().setCacheLoaderFactory(FactoryBuilder.factoryOf("a.Loader"))))
                .isInstanceOf(HazelcastSerializationException.class)
                .hasMessageContaining("user-code.directory");

        CacheConfig<Integer, Integer> journaled = new CacheConfig<>();
        journaled.getEventJournalConfig().setEnabled(true);
        assertThatThrownBy(() -> newCache(journaled))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContaining("event journal");

        CacheConfig<Integer, Integer> stored = new CacheConfig<>();
        stored.getDataPersistenceConfig().setEnabled(true);
        assertThatThrownBy(() -> newCache(stored)).hasMessageContaining("stores nothing");

        ICache<Integer, Integer> cache = newCache(new MutableConfiguration<>());
        assertThatThrownBy(() -> cache.invoke(1, new Shelf.Increment()))
                .hasMessageContaining(Shelf.Increment.class.getName());
    }

    @Test
    void aRequestThatLacksAFrameOrHasAWrongOneGetsAnAnswer() throws IOException {
        ICache<Integer, Integer> cache = newCache(new MutableConfiguration<>());
        String name = cache.getPrefixedName();
        SerializationService serialization = new DefaultSerializationServiceBuilder().build();
        Data one = serialization.toData(1);
        Data policy = serialization.toData(new TouchedExpiryPolicy(Duration.ONE_DAY));
        List<ClientMessage> requests = List.of(
                CacheCreateConfigCodec.encodeRequest(CacheConfigHolder.of(configOf(cache), serialization), true),
                CacheGetCodec.encodeRequest(name, one, policy),
                CacheReplaceCodec.encodeRequest(name, one, one, one, policy, 1),
                CacheEntryProcessorCodec.encodeRequest(name, one, one, List.of(one), 1),
                CachePutAllCodec.encodeRequest(name, List.of(Map.entry(one, one)), policy, 1),
                CacheSetExpiryPolicyCodec.encodeRequest(name, List.of(one), policy),
                CacheIterateEntriesCodec.encodeRequest(name, List.of(Map.entry(Integer.MAX_VALUE, -1)), 10));
        try (RawClient raw = RawClient.authenticated(member())) {
            for (ClientMessage request : requests) {
                request.setPartitionId(Wire.partitionOf(one.toByteArray()));
                List<Frame> frames = new ArrayList<>();
                for (ClientMessage.Frame frame = request.getStartFrame(); frame != null; frame = frame.next) {
                    frames.add(Frame.of(frame.flags, frame.content));
                }
                // A configuration with another name would make another cache.
                for (int at = requests.indexOf(request) == 0 ? 5 : 1; at < frames.size(); at++) {
                    for (List<Frame> instead : List.of(
                            List.<Frame>of(),
                            List.of(Frame.marker(Wire.NULL)),
                            List.of(Frame.of("not what it needs")))) {
                        cache.put(1, 1);
                        List<Frame> spoiled = new ArrayList<>(frames);
                        spoiled.remove(at);
                        spoiled.addAll(at, instead);
                        assertThat(raw.call(spoiled).errorCode())
                                .as("frame %d of %s", at, request.getOperationName())
                                .isNotEqualTo(INTERNAL_ERROR);
                    }
                }
            }
        }
    }

    private Map<String, Double> metricsOf(Cache<?, ?> cache) {
        return Pattern.compile("filbert_cache_(\\w+)_total\\{cache=\"/hz/" + cache.getName() + "\"} (\\S+)")
                .matcher(member().http("/metrics").body())
                .results()
                .collect(Collectors.toMap(found -> found.group(1), found -> Double.valueOf(found.group(2))));
    }
}
