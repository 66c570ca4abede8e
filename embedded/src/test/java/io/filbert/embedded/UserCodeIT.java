package io.filbert.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.hazelcast.config.Config;
import com.hazelcast.config.EntryListenerConfig;
import com.hazelcast.config.IndexConfig;
import com.hazelcast.config.IndexType;
import com.hazelcast.config.MapStoreConfig;
import com.hazelcast.core.EntryAdapter;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import com.hazelcast.map.EntryProcessor;
import com.hazelcast.map.IMap;
import com.hazelcast.map.MapStoreAdapter;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.IdentifiedDataSerializable;
import com.hazelcast.query.Predicates;
import io.filbert.client.FilbertClient;
import io.filbert.failure.Fatal;
import java.io.ObjectInputFilter;
import java.io.Serializable;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.slf4j.helpers.NOPLogger;

/** The application's classes and objects on its member. */
final class UserCodeIT {
    private static final CompletableFuture<Boolean> FAILED = new CompletableFuture<>();

    record Cart(String owner, int cents) implements Serializable {}

    @Test
    void ownClassesNeedNoSettingsAndThoseOfLibrariesDo() {
        try (EmbeddedHazelcast embedded = EmbeddedHazelcast.start(Filbert.builder())) {
            IMap<String, Cart> carts = embedded.instance().getMap("carts");
            carts.set("ann", new Cart("ann", 450));
            carts.set("bob", new Cart("bob", 100));
            carts.executeOnKey(
                    "bob",
                    entry -> entry.setValue(new Cart("bob", entry.getValue().cents() + 800)));
            assertThat(carts.keySet(Predicates.greaterThan("cents", 500))).containsExactly("bob");
            embedded.instance().getMap("prices").set("ann", 7);
            assertThat(carts.<Object>executeOnKey("ann", new Aware())).isEqualTo(7);
            assertThatThrownBy(() -> readOnMember(embedded, NOPLogger.NOP_LOGGER))
                    .hasMessageContaining("org.slf4j.helpers.NOPLogger may not be deserialized");
            assertThat(ObjectInputFilter.Config.getSerialFilter()).isNull();
        }
        try (EmbeddedHazelcast embedded =
                EmbeddedHazelcast.start(Filbert.builder().allowClasses("org.slf4j."))) {
            assertThat(readOnMember(embedded, NOPLogger.NOP_LOGGER)).endsWith("Logger");
        }
    }

    @Test
    void aConfigBringsItsSettingsAndItsObjects() {
        Map<String, String> table = new ConcurrentHashMap<>(Map.of("France", "Paris"));
        Config config = solitary().setClusterName("shop").setInstanceName("till");
        config.getSerializationConfig().addDataSerializableFactory(7, id -> new Doubling());
        config.getMapConfig("numbers")
                .setTimeToLiveSeconds(600)
                .addIndexConfig(new IndexConfig(IndexType.SORTED, "this"));
        config.getMapConfig("capitals*")
                .setMapStoreConfig(new MapStoreConfig()
                        .setWriteDelaySeconds(3600)
                        .setImplementation(new MapStoreAdapter<String, String>() {
                            @Override
                            public String load(String key) {
                                return table.get(key);
                            }

                            @Override
                            public void store(String key, String value) {
                                table.put(key, value);
                            }
                        }));
        try (EmbeddedHazelcast embedded = EmbeddedHazelcast.start(config)) {
            assertThat(embedded.member().clusterName()).isEqualTo("shop");
            assertThat(embedded.instance().getName()).isEqualTo("till");
            IMap<String, Integer> numbers = embedded.instance().getMap("numbers");
            numbers.set("n", 21);
            numbers.executeOnKey("n", new Doubling());
            assertThat(numbers.get("n")).isEqualTo(42);
            assertThat(numbers.getEntryView("n").getTtl()).isEqualTo(600_000);
            IMap<String, String> capitals = embedded.instance().getMap("capitals of Europe");
            assertThat(capitals.get("France")).isEqualTo("Paris");
            capitals.set("Italy", "Rome");
            assertThat(Hazelcast.getAllHazelcastInstances()).isEmpty();
        }
        assertThat(table).as("closing stores what waits").containsEntry("Italy", "Rome");
    }

    @Test
    void aConfigIsRefusedAsItsFileWouldBe() {
        Config config = solitary();
        assertThatThrownBy(() -> EmbeddedHazelcast.start(solitary().setLiteMember(true)))
                .isInstanceOf(StartException.class)
                .hasMessageContaining("lite-member");
        config.getMapConfig("carts").addEntryListenerConfig(new EntryListenerConfig(new EntryAdapter<>(), false, true));
        assertThatThrownBy(() -> EmbeddedHazelcast.start(config))
                .isInstanceOf(StartException.class)
                .hasMessageContaining("map.carts.entry-listeners");
    }

    /** No input causes such an error, so user code reports one as the store would. */
    @Test
    void aFatalErrorStopsOneMemberBeforeItsThreadGoesOn() throws Exception {
        try (Filbert bystander = Filbert.start();
                EmbeddedHazelcast embedded = EmbeddedHazelcast.start(Filbert.builder());
                Socket open = new Socket(
                        InetAddress.getLoopbackAddress(), embedded.member().port())) {
            var unanswered = embedded.instance().getMap("any").submitToKey("key", entry -> {
                Fatal.stop(new IllegalStateException("made up by the test"));
                FAILED.complete(true);
                return "half done";
            });
            FAILED.join();
            assertThat(embedded.member().isRunning()).isFalse();
            assertThat(open.getInputStream().read()).isEqualTo(-1);
            await().atMost(Duration.ofMinutes(1)).until(unanswered.toCompletableFuture()::isDone);
            assertThat(unanswered).isCompletedExceptionally();
            try (FilbertClient client = bystander.connect()) {
                assertThat(client.getMap("any").size()).isZero();
            }
        }
    }

    @Test
    void theMemoryOutlastsALoaderThatIgnoresItsInterrupt() {
        CompletableFuture<Thread> loading = new CompletableFuture<>();
        CompletableFuture<String> row = new CompletableFuture<>();
        Config config = solitary();
        config.getMapConfig("slow")
                .setMapStoreConfig(new MapStoreConfig().setImplementation(new MapStoreAdapter<String, String>() {
                    @Override
                    public String load(String key) {
                        loading.complete(Thread.currentThread());
                        return row.join();
                    }
                }));
        try (EmbeddedHazelcast embedded = EmbeddedHazelcast.start(config)) {
            embedded.instance().getMap("other").set("key", "value");
            assertThat(embedded.instance().getMap("slow").getAsync("key")).isNotNull();
            loading.join();
            embedded.member().kill();
        }
        long heldBytes = Bare.directBytes();
        row.complete("late");
        await().atMost(Duration.ofMinutes(1)).until(() -> !loading.join().isAlive());
        assumeTrue(Bare.countsBuffers());
        assertThat(heldBytes - Bare.directBytes()).as("the pool's chunk").isGreaterThan(512 << 10);
    }

    private static Config solitary() {
        Config config = new Config();
        config.getNetworkConfig().setPort(0).getJoin().getAutoDetectionConfig().setEnabled(false);
        return config;
    }

    private static String readOnMember(EmbeddedHazelcast embedded, Object value) {
        IMap<String, Object> map = embedded.instance().getMap("objects");
        map.set("key", value);
        return map.executeOnKey("key", entry -> entry.getValue().getClass().getSimpleName());
    }

    private static final class Aware implements EntryProcessor<String, Cart, Object>, HazelcastInstanceAware {
        private transient HazelcastInstance instance;

        @Override
        public void setHazelcastInstance(HazelcastInstance given) {
            instance = given;
        }

        @Override
        public Object process(Map.Entry<String, Cart> entry) {
            return instance.getMap("prices").get(entry.getKey());
        }
    }

    private static final class Doubling
            implements EntryProcessor<String, Integer, Integer>, IdentifiedDataSerializable {
        @Override
        public Integer process(Map.Entry<String, Integer> entry) {
            return entry.setValue(2 * entry.getValue());
        }

        @Override
        public int getFactoryId() {
            return 7;
        }

        @Override
        public int getClassId() {
            return 1;
        }

        @Override
        public void writeData(ObjectDataOutput out) {}

        @Override
        public void readData(ObjectDataInput in) {}
    }
}
