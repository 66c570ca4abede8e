package io.filbert.e2e.cp;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hazelcast.cp.IAtomicLong;
import com.hazelcast.cp.ISemaphore;
import com.hazelcast.cp.lock.FencedLock;
import com.hazelcast.map.IMap;
import com.hazelcast.memory.NativeOutOfMemoryError;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import io.filbert.e2e.harness.MemberSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The contract on one member, and what Filbert promises beyond it. */
final class CpIT extends CpContract {
    @Override
    MemberSpec product() {
        return MemberSpec.filbert().settings("native-memory: {capacity: 16 MB}");
    }

    @Test
    void aWaiterWhoseClientHasGoneTakesNothing() throws Exception {
        ISemaphore semaphore = client.cp().getSemaphore("jdk@gone");
        OlderClient crashing = OlderClient.of(member);
        Future<Boolean> unused =
                waiting(() -> crashing.cp().getSemaphore("jdk@gone").tryAcquire(60, SECONDS));
        crashing.vanish();
        await().until(() -> member.http("/metrics").body().contains("\nfilbert_lock_waiters 0"));

        semaphore.release();
        assertThat(semaphore.tryAcquire(30, SECONDS)).isTrue();
    }

    @Test
    void aClientsCallsKeepTheirOrderAroundAFunction() {
        IAtomicLong number = client.cp().getAtomicLong("ordered");
        List<CompletionStage<Long>> sums = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            sums.addAll(List.of(
                    number.alterAndGetAsync(new Functions.Add(1)), number.incrementAndGetAsync(), number.getAsync()));
        }
        assertThat(sums.stream().map(sum -> sum.toCompletableFuture().join()))
                .isSorted()
                .endsWith(199L, 200L, 200L);
        assertThatThrownBy(() -> number.alter(value -> value + 1))
                .isInstanceOf(HazelcastSerializationException.class)
                .hasMessageContaining("CpIT");
    }

    @Test
    void withFullMemoryNothingNewIsStoredAndAllCanBeReleased() throws InterruptedException {
        FencedLock lock = client.cp().getLock("full");
        ISemaphore semaphore = client.cp().getSemaphore("filled@full");
        lock.lock();
        semaphore.acquire();
        IMap<Integer, byte[]> ballast = client.instance().getMap("ballast");
        try {
            assertThatThrownBy(() -> IntStream.range(0, 10_000).forEach(key -> ballast.set(key, new byte[20_000])))
                    .hasStackTraceContaining(NativeOutOfMemoryError.class.getName());
            assertThatThrownBy(() -> client.cp().getAtomicReference("full").set(new byte[200_000]))
                    .hasStackTraceContaining("Native memory is full");

            lock.unlock();
            semaphore.release();
            assertThat(lock.isLocked()).isFalse();
            assertThat(semaphore.availablePermits()).isEqualTo(2);
            assertThat(client.cp().getAtomicReference("full").isNull()).isTrue();
        } finally {
            ballast.destroy();
        }
    }
}
