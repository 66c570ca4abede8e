package io.filbert.e2e.cluster;

import static io.filbert.e2e.cache.Managers.configOf;
import static io.filbert.e2e.cache.Managers.find;
import static io.filbert.e2e.cache.Managers.managerOf;
import static io.filbert.e2e.cache.Managers.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.cache.ICache;
import io.filbert.e2e.backup.Backups;
import io.filbert.e2e.cache.CacheEvents;
import io.filbert.e2e.cache.Managers;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.image.Images;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A cache, its configuration and its entries' own policies, on members that come, die and restart. */
@EndToEnd
@Tag("all")
final class CachesIT {
    private static final int ENTRIES = 300;

    @TempDir
    private Path disk;

    @TempDir(factory = Images.class)
    private Path memory;

    @Test
    void aCacheOutlivesMigrationFailoverRestartsAndARestore() {

        Path file = disk.resolve("caches.backup");
        try (Cluster cluster = new Cluster(List.of(persistent("0"), persistent("1")))) {
            cluster.start(0);
            try (Client client = Client.smart(cluster.member(0))) {
                ICache<Integer, Integer> cache = Managers.create(
                        managerOf(client),
                        "prices",
                        new MutableConfiguration<Integer, Integer>()
                                .setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(Duration.ONE_DAY)));
                cache.putAll(numbers(ENTRIES));
                cache.setExpiryPolicy(Set.of(0, 1, 2, 3, 4), new AccessedExpiryPolicy(Duration.ZERO));
                assertThat(Backups.filbert(cluster.member(0), "backup", file)).startsWith("0");
            }

            cluster.start(1);
            cluster.awaitSafe(0, 1);
            try (Client client = Client.singleConnection(cluster.member(1))) {
                verify(client, 0);
                verifyListenersAcrossMembers(client);

                Set<Integer> lost = ConcurrentHashMap.newKeySet();
                find(managerOf(client), "unbacked").addPartitionLostListener(event -> lost.add(event.getPartitionId()));
                cluster.member(0).kill();
                cluster.awaitSafe(1);
                Cluster.eventually().until(() -> !lost.isEmpty());
            }
            verify(cluster.member(1), 1);

            cluster.member(1).kill();
            cluster.start(1);
            verify(cluster.member(1), 2);
        }

        MemberSpec warm = MemberSpec.filbert()
                .jvmOptions("-XX:TieredStopAtLevel=1")
                .settings(Images.settings(memory, "capacity: 32 MB"));
        try (MemberProcess member = warm.start()) {
            try (Client client = Client.smart(member)) {
                managerOf(client)
                        .createCache("prices", new MutableConfiguration<>())
                        .put("other", "entry");
            }
            assertThat(Backups.filbert(member, "restore", file, "--replace")).startsWith("0");
            verify(member, 0);
            assertThat(member.terminate()).isZero();
        }
        try (MemberProcess member = warm.start()) {
            verify(member, 1);
        }
    }

    private MemberSpec persistent(String directory) {
        return Cluster.persistent(disk.resolve(directory), "rebalance-delay-seconds: 0")
                .settings("cache: {unbacked: {backup-count: 0, data-persistence: {enabled: false}}}");
    }

    /** Half of the keys are the other member's, whose events and completions have to find the client. */
    private static void verifyListenersAcrossMembers(Client client) {
        ICache<Integer, Integer> cache = Managers.create(managerOf(client), "heard", new MutableConfiguration<>());
        List<String> events = new CacheEvents(cache, true, 1).events;
        for (int key = 0; key < 20; key++) {
            cache.put(key, key);
            assertThat(events).hasSize(key + 1);
        }
        cache.removeAll();
        assertThat(events).hasSize(40);
    }

    private static void verify(MemberProcess member, int gone) {
        try (Client client = Client.smart(member)) {
            verify(client, gone);
        }
    }

    /** The keys below {@code gone} have been read, and so have expired. This reads the next one. */
    private static void verify(Client client, int gone) {
        ICache<Integer, Integer> cache = find(managerOf(client), "prices");
        assertThat(configOf(cache).getExpiryPolicyFactory().create())
                .isEqualTo(new CreatedExpiryPolicy(Duration.ONE_DAY));
        Map<Integer, Integer> ordinary = new HashMap<>(numbers(ENTRIES));
        ordinary.keySet().removeIf(key -> key < 5);
        assertThat(cache.getAll(ordinary.keySet())).isEqualTo(ordinary);

        assertThat(cache.get(gone)).isEqualTo(-gone);
        assertThat(IntStream.range(0, 5).filter(cache::containsKey))
                .containsExactlyElementsOf(IntStream.range(gone + 1, 5).boxed().toList());
    }
}
