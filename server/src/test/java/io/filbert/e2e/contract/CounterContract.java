package io.filbert.e2e.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.config.FlakeIdGeneratorConfig;
import com.hazelcast.config.PNCounterConfig;
import com.hazelcast.core.ConsistencyLostException;
import com.hazelcast.core.DistributedObject;
import com.hazelcast.crdt.pncounter.PNCounter;
import com.hazelcast.flakeidgen.FlakeIdGenerator;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Threads;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** FlakeIdGenerator and PNCounter. */
interface CounterContract extends ContractTarget {
    @Test
    default void idsAreUniqueAndHoldTheTime() throws Exception {
        String name = "ids-" + UUID.randomUUID();
        Set<Long> ids = ConcurrentHashMap.newKeySet();
        long epochMillis = 1_514_764_800_000L;
        long beforeMillis = System.currentTimeMillis();
        try (Client other = newClient()) {
            Threads.inParallel(4, thread -> {
                FlakeIdGenerator generator = (thread % 2 == 0 ? client() : other.instance()).getFlakeIdGenerator(name);
                IntStream.range(0, 2000).forEach(i -> ids.add(generator.newId()));
            });
        }

        assertThat(ids).hasSize(8000);
        long afterMillis = System.currentTimeMillis();
        assertThat(ids)
                .allMatch(id -> (id >> 22) + epochMillis >= beforeMillis - 1000
                        && (id >> 22) + epochMillis <= afterMillis + 16_000);
        assertThat(client().getDistributedObjects())
                .extracting(DistributedObject::getName)
                .contains(name);
        client().getFlakeIdGenerator(name).destroy();
    }

    @Test
    default void anAddedBlockDecidesTheLayoutOfIds() {
        String name = "ids-" + UUID.randomUUID();
        long epochMillis = System.currentTimeMillis() - 1_000_000;
        client().getConfig()
                .addFlakeIdGeneratorConfig(new FlakeIdGeneratorConfig(name)
                        .setEpochStart(epochMillis)
                        .setBitsSequence(3)
                        .setBitsNodeId(10)
                        .setNodeIdOffset(700)
                        .setAllowedFutureMillis(100));
        FlakeIdGenerator generator = client().getFlakeIdGenerator(name);

        long[] ids = LongStream.generate(generator::newId).limit(2000).toArray();

        // At eight ids a millisecond, that has had to wait for the clock.
        assertThat(ids).doesNotHaveDuplicates();
        for (long id : ids) {
            assertThat(id >> 13).isBetween(999_000L, System.currentTimeMillis() - epochMillis + 150);
            assertThat(id & 1023).isBetween(700L, 763L);
        }
        generator.destroy();
    }

    @Test
    default void aCounterAddsAndSubtracts() throws Exception {
        String name = "counter-" + UUID.randomUUID();
        client().getConfig().addPNCounterConfig(new PNCounterConfig(name).setReplicaCount(2));
        PNCounter counter = client().getPNCounter(name);

        assertThat(counter.get()).isZero();
        assertThat(counter.addAndGet(5)).isEqualTo(5);
        assertThat(counter.getAndAdd(3)).isEqualTo(5);
        assertThat(counter.subtractAndGet(10)).isEqualTo(-2);
        assertThat(counter.getAndSubtract(1)).isEqualTo(-2);
        assertThat(counter.incrementAndGet()).isEqualTo(-2);
        assertThat(counter.getAndDecrement()).isEqualTo(-2);
        Threads.inParallel(4, thread -> IntStream.range(0, 100).forEach(i -> counter.getAndIncrement()));
        assertThat(counter.get()).isEqualTo(397);
        counter.destroy();
    }

    @Test
    default void aClientThatHasSeenWhatIsGoneIsToldUntilItResets() {
        PNCounter counter = client().getPNCounter("counter-" + UUID.randomUUID());
        counter.addAndGet(5);
        try (Client other = newClient()) {
            other.instance().getPNCounter(counter.getName()).destroy();
        }

        assertThatThrownBy(counter::get).isInstanceOf(ConsistencyLostException.class);
        counter.reset();
        assertThat(counter.get()).isZero();
        counter.destroy();
    }
}
