package io.filbert.e2e.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.client.FilbertClient;
import io.filbert.client.cp.FencedLock;
import io.filbert.client.cp.IAtomicLong;
import io.filbert.client.cp.IAtomicReference;
import io.filbert.client.cp.ICountDownLatch;
import io.filbert.client.cp.ISemaphore;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The CP structures through Filbert's client. */
@EndToEnd
final class OwnCpIT {
    private MemberProcess member;
    private FilbertClient client;

    @BeforeAll
    void start() {
        member = MemberSpec.filbert().settings("""
                cp-subsystem:
                  session-time-to-live-seconds: 3
                  session-heartbeat-interval-seconds: 1
                  semaphores: {shared: {jdk-compatible: true}}
                """).start();
        client = OwnClients.builder(member).connect();
    }

    @AfterAll
    void stop() {
        client.close();
        member.close();
    }

    @Test
    void countersAndReferences() {
        IAtomicLong counter = client.getCPSubsystem().getAtomicLong("count@default");
        assertThat(List.of(counter.incrementAndGet(), counter.getAndAdd(5), counter.getAndSet(9)))
                .containsExactly(1L, 1L, 6L);
        assertThat(List.of(counter.compareAndSet(8, 0), counter.compareAndSet(9, 2)))
                .containsExactly(false, true);
        assertThat(client.getCPSubsystem().getAtomicLong("count").get()).isEqualTo(2);
        assertThat(client.getCPSubsystem().getAtomicLong("count@other").get()).isZero();

        IAtomicReference<String> reference = client.getCPSubsystem().getAtomicReference("leader");
        assertThat(reference.compareAndSet(null, "a")).isTrue();
        assertThat(reference.getAndSet("b")).isEqualTo("a");
        assertThat(reference.get()).isEqualTo("b");
        reference.clear();
        assertThat(reference.isNull()).isTrue();
    }

    @Test
    void aLockOutlivesItsSessionsTimeAndPassesOnWithAHigherFenceWhenItsClientCloses() throws Exception {
        FencedLock ours = client.getCPSubsystem().getLock("lock");
        long fence;
        try (FilbertClient other = OwnClients.builder(member).connect()) {
            FencedLock theirs = other.getCPSubsystem().getLock("lock");
            fence = theirs.lockAndGetFence();
            theirs.lockInterruptibly();
            assertThat(ours.tryLock(4, SECONDS)).isFalse();
            assertThat(List.of(theirs.isLockedByCurrentThread(), ours.isLockedByCurrentThread(), ours.isLocked()))
                    .containsExactly(true, false, true);
            assertThat(ours.getLockCount()).isEqualTo(2);
            assertThat(theirs.getFence()).isEqualTo(fence);
            assertThatThrownBy(ours::unlock).isInstanceOf(IllegalMonitorStateException.class);
        }
        assertThat(ours.tryLockAndGetFence(30, SECONDS)).isGreaterThan(fence);
        ours.unlock();
        assertThat(ours.isLocked()).isFalse();
    }

    @Test
    void semaphoresAndLatches() throws Exception {
        for (String name : List.of("own", "shared")) {
            ISemaphore semaphore = client.getCPSubsystem().getSemaphore(name);
            assertThat(semaphore.init(3)).isTrue();
            semaphore.acquire(2);
            assertThat(semaphore.tryAcquire(2, 10, MILLISECONDS)).isFalse();
            semaphore.release();
            semaphore.increasePermits(3);
            semaphore.reducePermits(1);
            assertThat(semaphore.drainPermits()).isEqualTo(4);
            assertThat(semaphore.availablePermits()).isZero();
        }

        ICountDownLatch latch = client.getCPSubsystem().getCountDownLatch("latch");
        assertThat(latch.trySetCount(2)).isTrue();
        latch.countDown();
        assertThat(latch.await(10, MILLISECONDS)).isFalse();
        FutureTask<Boolean> opened = new FutureTask<>(() -> latch.await(60, SECONDS));
        OwnStructuresContract.waiting(opened);
        latch.countDown();
        assertThat(opened.get()).isTrue();
        assertThat(latch.getCount()).isZero();
    }
}
