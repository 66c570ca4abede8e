package io.filbert.e2e.contract;

import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.RoutingMode;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/**
 * What a client may expect of an IMap. A subclass names the member to test. One of them is a real Hazelcast member,
 * which confirms every expected value here.
 */
@EndToEnd
public abstract class MapContract
        implements SingleKeyContract,
                WholeMapContract,
                ExpiryContract,
                LockContract,
                QueueContract,
                CollectionContract,
                MultiMapContract,
                RingbufferContract,
                CounterContract,
                ReplicatedMapContract,
                AddedConfigContract,
                DataTypeContract,
                EventContract,
                ConcurrencyContract,
                IteratorContract,
                WireContract {
    private final RoutingMode routing;
    private final List<IMap<?, ?>> maps = new ArrayList<>();
    private Client client;

    protected MapContract(RoutingMode routing) {
        this.routing = routing;
    }

    @BeforeAll
    void connect() {
        client = newClient();
    }

    @AfterEach
    void destroyMaps() {
        maps.forEach(IMap::destroy);
        maps.clear();
    }

    @AfterAll
    void disconnect() {
        if (client != null) {
            client.close();
        }
    }

    @Override
    public HazelcastInstance client() {
        return client.instance();
    }

    @Override
    public Client newClient() {
        return Client.connect(clientConfig());
    }

    @Override
    public ClientConfig clientConfig() {
        ClientConfig config = Client.config(member(), routing);
        Samples.register(config.getSerializationConfig());
        return config;
    }

    @Override
    public <K, V> IMap<K, V> newMap() {
        IMap<K, V> map = client.map("map-" + UUID.randomUUID());
        maps.add(map);
        return map;
    }
}
