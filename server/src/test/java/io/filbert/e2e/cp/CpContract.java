package io.filbert.e2e.cp;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hazelcast.core.DistributedObject;
import com.hazelcast.cp.IAtomicLong;
import com.hazelcast.cp.IAtomicReference;
import com.hazelcast.cp.ICountDownLatch;
import com.hazelcast.cp.ISemaphore;
import com.hazelcast.cp.lock.FencedLock;
import com.hazelcast.cp.lock.exception.LockAcquireLimitReachedException;
import com.hazelcast.spi.exception.DistributedObjectDestroyedException;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.harness.OlderHazelcast;
import io.filbert.e2e.harness.OtherLanguage;
import io.filbert.e2e.harness.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What clients may expect of the CP structures. */
@EndToEnd
@Tag("all")
@ExtendWith(OlderHazelcast.class)
@SuppressWarnings("LockNotBeforeTry") // Each test has locks of its own.
abstract class CpContract {
    private static final String SETTINGS = """
            cp-subsystem:
              session-time-to-live-seconds: 5
              session-heartbeat-interval-seconds: 1
              semaphores:
                jdk: {jdk-compatible: true}
                jdk-python: {jdk-compatible: true}
                jdk-node: {jdk-compatible: true}
                filled: {initial-permits: 2}
              locks:
                twice: {lock-acquire-limit: 2}
            """;

    private final ExecutorService threads = Executors.newCachedThreadPool();

    MemberProcess member;
    OlderClient client;
    OlderClient other;

    abstract MemberSpec product();

    @BeforeAll
    void start() {
        member = product().settings(SETTINGS).userCode("", Functions.class).start();
        client = OlderClient.of(member);
        other = OlderClient.of(member);
    }

    @AfterAll
    void stop() {
        threads.shutdownNow();
        client.close();
        other.close();
        member.close();
    }

    @Test
    void anAtomicLongCountsAndCompares() throws Exception {
        IAtomicLong number = client.cp().getAtomicLong("number");
        assertThat(number.get()).isZero();
        assertThat(number.addAndGet(5)).isEqualTo(5);
        assertThat(number.getAndAdd(-7)).isEqualTo(5);
        assertThat(number.getAndSet(Long.MAX_VALUE)).isEqualTo(-2);
        assertThat(number.incrementAndGet()).isEqualTo(Long.MIN_VALUE);
        assertThat(number.compareAndSet(0, 1)).isFalse();
        assertThat(number.compareAndSet(Long.MIN_VALUE, 0)).isTrue();
        Set<Long> sums = ConcurrentHashMap.newKeySet();
        Threads.inParallel(4, thread -> IntStream.range(0, 200).forEach(i -> sums.add(number.incrementAndGet())));

        assertThat(sums).hasSize(800);
        assertThat(other.cp().getAtomicLong("number@default").get()).isEqualTo(800);
        assertThat(other.cp().getAtomicLong("number@elsewhere").get()).isZero();
        assertThat(client.instance().getDistributedObjects())
                .extracting(DistributedObject::getName)
                .isEmpty();
    }

    @Test
    void functionsAlterAnAtomicLongWhileOthersAddToIt() throws Exception {
        IAtomicLong number = client.cp().getAtomicLong("altered");
        assertThat(number.apply(new Functions.Describe<>())).isEqualTo("<0>");
        assertThat(number.alterAndGet(new Functions.Add(2))).isEqualTo(2);
        assertThat(number.getAndAlter(new Functions.Add(3))).isEqualTo(2);
        assertThatThrownBy(() -> number.alter(new Functions.Add(Long.MAX_VALUE)))
                .hasMessageContaining("long overflow");
        IAtomicLong same = other.cp().getAtomicLong("altered");
        Threads.inParallel(4, thread -> {
            for (int i = 0; i < 100; i++) {
                if (thread == 0) {
                    same.incrementAndGet();
                } else {
                    (thread == 1 ? same : number).alter(new Functions.Add(1));
                }
            }
        });
        assertThat(number.get()).isEqualTo(405);
    }

    @Test
    void anAtomicReferenceHoldsAValueOrNull() {
        IAtomicReference<String> reference = client.cp().getAtomicReference("reference");
        assertThat(reference.isNull()).isTrue();
        assertThat(reference.compareAndSet("a", "b")).isFalse();
        assertThat(reference.compareAndSet(null, "a")).isTrue();
        assertThat(reference.compareAndSet(null, "b")).isFalse();
        assertThat(List.of(reference.contains("a"), reference.contains("b"), reference.isNull()))
                .containsExactly(true, false, false);
        assertThat(reference.getAndSet("é".repeat(200_000))).isEqualTo("a");
        assertThat(reference.compareAndSet("é".repeat(200_000), null)).isTrue();
        assertThat(reference.get()).isNull();

        assertThat(reference.alterAndGet(new Functions.Describe<>())).isEqualTo("<null>");
        assertThat(reference.getAndAlter(new Functions.Describe<>())).isEqualTo("<null>");
        assertThat(reference.apply(new Functions.Describe<>())).isEqualTo("<<<null>>>");
        assertThat(reference.get()).isEqualTo("<<null>>");
        reference.alter(new Functions.Forget());
        assertThat(reference.isNull()).isTrue();
    }

    @Test
    void aLockIsReentrantAndEachHolderGetsAHigherFence() throws Exception {
        FencedLock lock = client.cp().getLock("twice");
        FencedLock same = other.cp().getLock("twice");
        assertThat(lock.isLocked()).isFalse();
        long fence = lock.lockAndGetFence();
        assertThat(lock.tryLockAndGetFence()).isEqualTo(fence).isPositive();
        assertThat(lock.tryLock()).isFalse();
        assertThatThrownBy(lock::lock).isInstanceOf(LockAcquireLimitReachedException.class);
        assertThat(lock.getFence()).isEqualTo(fence);
        assertThat(same.getLockCount()).isEqualTo(2);
        assertThat(List.of(lock.isLockedByCurrentThread(), same.isLockedByCurrentThread(), same.isLocked()))
                .containsExactly(true, false, true);
        assertThat(same.tryLock()).isFalse();
        assertThat(same.tryLock(50, MILLISECONDS)).isFalse();
        assertThatThrownBy(same::unlock).isInstanceOf(IllegalMonitorStateException.class);

        Future<Long> next = waiting(same::lockAndGetFence);
        lock.unlock();
        assertThat(lock.getLockCount()).isOne();
        lock.unlock();
        assertThat(next.get(30, SECONDS)).isGreaterThan(fence);
    }

    @Test
    void aLockKeepsItsHoldersApart() throws Exception {
        List<Long> fences = new ArrayList<>();
        Threads.inParallel(4, thread -> {
            FencedLock lock = (thread % 2 == 0 ? client : other).cp().getLock("contended@locks");
            for (int i = 0; i < 100; i++) {
                long fence = lock.lockAndGetFence();
                synchronized (fences) {
                    fences.add(fence);
                }
                lock.unlock();
            }
        });
        assertThat(fences).hasSize(400).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void anInterruptedWaitIsCancelledByItsThreadsNextCall() throws Exception {
        FencedLock lock = client.cp().getLock("interrupted");
        FencedLock same = other.cp().getLock("interrupted");
        lock.lock();
        CompletableFuture<Thread> waiter = new CompletableFuture<>();
        Future<Boolean> retried = waiting(() -> {
            waiter.complete(Thread.currentThread());
            assertThatThrownBy(same::lockInterruptibly).isInstanceOf(InterruptedException.class);
            // The client leaves the flag set.
            Thread.interrupted();
            return same.tryLock();
        });
        waiter.get().interrupt();

        assertThat(retried.get(30, SECONDS)).isFalse();
        lock.unlock();
        assertThat(lock.tryLock(10, SECONDS)).isTrue();
        lock.unlock();
    }

    @Test
    void aSemaphoreGivesPermitsToSessions() throws Exception {
        ISemaphore semaphore = client.cp().getSemaphore("permits");
        ISemaphore same = other.cp().getSemaphore("permits");
        assertThat(semaphore.tryAcquire()).isFalse();
        assertThat(semaphore.init(3)).isTrue();
        assertThat(semaphore.init(5)).isFalse();
        semaphore.acquire(2);
        assertThat(same.tryAcquire(2, 50, MILLISECONDS)).isFalse();
        assertThatThrownBy(same::release).isInstanceOf(IllegalStateException.class);

        Future<Boolean> three = waiting(() -> same.tryAcquire(3, 30, SECONDS));
        assertThat(semaphore.tryAcquire(1, 30, SECONDS))
                .as("beside a waiter that wants more")
                .isTrue();
        semaphore.release(3);
        assertThat(three.get(30, SECONDS)).isTrue();
        same.increasePermits(4);
        same.reducePermits(1);
        assertThat(semaphore.drainPermits()).isEqualTo(3);
        assertThat(semaphore.availablePermits()).isZero();
        semaphore.release(3);
        semaphore.reducePermits(5);
        assertThat(semaphore.availablePermits()).isEqualTo(-2);

        assertThat(client.cp().getSemaphore("filled").init(9)).isFalse();
        assertThat(client.cp().getSemaphore("filled@elsewhere").availablePermits())
                .isEqualTo(2);
    }

    @Test
    void anybodyReleasesThePermitsOfASemaphoreWithoutSessions() throws Exception {
        ISemaphore semaphore = client.cp().getSemaphore("jdk");
        Future<Boolean> taken = waiting(() -> semaphore.tryAcquire(2, 30, SECONDS));
        other.cp().getSemaphore("jdk").release(3);

        assertThat(taken.get(30, SECONDS)).isTrue();
        assertThat(semaphore.drainPermits()).isOne();
    }

    @Test
    void aLatchOpensAtZeroAndCanBeSetAgain() throws Exception {
        ICountDownLatch latch = client.cp().getCountDownLatch("latch");
        ICountDownLatch same = other.cp().getCountDownLatch("latch");
        assertThat(latch.await(0, SECONDS)).isTrue();
        for (int round = 0; round < 2; round++) {
            assertThat(latch.trySetCount(2)).isTrue();
            assertThat(same.trySetCount(7)).isFalse();
            assertThat(same.await(50, MILLISECONDS)).isFalse();
            Future<Boolean> opened = waiting(() -> same.await(30, SECONDS));
            latch.countDown();
            assertThat(same.getCount()).isOne();
            latch.countDown();
            assertThat(opened.get(30, SECONDS)).isTrue();
            latch.countDown();
            assertThat(latch.getCount()).isZero();
        }
    }

    @Test
    void destructionEndsTheCallsThatWait() throws Exception {
        ICountDownLatch latch = client.cp().getCountDownLatch("destroyed");
        latch.trySetCount(1);
        Future<Boolean> opened = waiting(() -> latch.await(30, SECONDS));
        other.cp().getCountDownLatch("destroyed").destroy();

        assertThatThrownBy(() -> opened.get(30, SECONDS)).hasCauseInstanceOf(DistributedObjectDestroyedException.class);
    }

    @Test
    void aSessionEndsWithItsClientAndLivesByItsHeartbeats() throws Exception {
        FencedLock kept = client.cp().getLock("kept@sessions");
        kept.lock();
        ISemaphore semaphore = client.cp().getSemaphore("left@sessions");
        semaphore.init(3);
        try (OlderClient leaving = OlderClient.of(member)) {
            leaving.cp().getSemaphore("left@sessions").acquire();
        }
        await().until(() -> semaphore.availablePermits() == 3);

        OlderClient crashing = OlderClient.of(member);
        long fence = crashing.cp().getLock("left@sessions").lockAndGetFence();
        crashing.cp().getSemaphore("left@sessions").acquire(2);
        crashing.vanish();
        assertThat(semaphore.availablePermits()).isOne();
        assertThat(semaphore.tryAcquire(3, 60, SECONDS)).isTrue();
        assertThat(client.cp().getLock("left@sessions").tryLockAndGetFence(30, SECONDS))
                .isGreaterThan(fence);
        assertThat(kept.isLockedByCurrentThread()).isTrue();
    }

    @Test
    void pythonsClientHasThemAll() {
        OtherLanguage.PYTHON.run("cp_test", member, Map.of());
    }

    @Test
    void nodesClientHasThemAll() {
        OtherLanguage.NODE.run(
                "cp_test", member, Map.of("ON_HAZELCAST", String.valueOf(this instanceof CpOnHazelcastIT)));
    }

    /** Makes a call on another thread, and shows that it waits. */
    <T> Future<T> waiting(Callable<T> call) throws Exception {
        CountDownLatch begun = new CountDownLatch(1);
        Future<T> result = threads.submit(() -> {
            begun.countDown();
            return call.call();
        });
        begun.await();
        assertThatThrownBy(() -> result.get(500, MILLISECONDS)).isInstanceOf(TimeoutException.class);
        return result;
    }
}
