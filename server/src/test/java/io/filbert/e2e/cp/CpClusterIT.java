package io.filbert.e2e.cp;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hazelcast.cp.CPSubsystem;
import com.hazelcast.cp.lock.FencedLock;
import com.hazelcast.flakeidgen.FlakeIdGenerator;
import io.filbert.e2e.backup.Backups;
import io.filbert.e2e.cluster.Cluster;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.harness.OlderHazelcast;
import io.filbert.e2e.harness.Threads;
import io.filbert.server.cli.InProcess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What the engine gives the id generators, the counters and the CP structures, with real members. */
@EndToEnd
@Tag("all")
@ExtendWith(OlderHazelcast.class)
final class CpClusterIT {
    /** Enough for each member to own some. */
    private static final int GROUPS = 9;

    private static final String FEW_PARTITIONS = "properties: {hazelcast.partition.count: %d}\n";

    private volatile boolean stopping;

    @Test
    void holdersAndWaitersGoOnThroughAJoinACrashAndALeave() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Cluster cluster = Cluster.of(3, "")) {
            cluster.start(0);
            try (OlderClient client = OlderClient.of(cluster.member(0))) {
                long[] fences = fill(client);
                List<List<Long>> granted = IntStream.range(0, GROUPS)
                        .<List<Long>>mapToObj(group -> new CopyOnWriteArrayList<>())
                        .toList();
                List<Future<?>> lockers = new ArrayList<>();
                for (int i = 0; i < 2 * GROUPS; i++) {
                    int group = i % GROUPS;
                    lockers.add(threads.submit(() -> contend(client, group, granted.get(group))));
                }
                Future<Boolean> opened = threads.submit(
                        () -> client.cp().getCountDownLatch("latch@0").await(120, SECONDS));

                cluster.start(1, 2);
                cluster.awaitSafe(0, 1, 2);
                cluster.member(0).kill();
                cluster.awaitSafe(1, 2);
                assertThat(cluster.member(1).terminate()).isZero();
                stopping = true;

                for (Future<?> locker : lockers) {
                    locker.get(60, SECONDS);
                }
                assertThat(granted)
                        .allSatisfy(
                                each -> assertThat(each).isNotEmpty().isSorted().doesNotHaveDuplicates());
                check(client, true);
                for (int group = 0; group < GROUPS; group++) {
                    assertThat(client.cp().getLock("held@" + group).getFence()).isEqualTo(fences[group]);
                    assertThat(client.cp().getLock("contended@" + group).isLocked())
                            .isFalse();
                    assertThat(client.cp().getSemaphore("contended@" + group).availablePermits())
                            .isOne();
                }
                client.cp().getCountDownLatch("latch@0").countDown();
                assertThat(opened.get(30, SECONDS)).isTrue();
                assertThat(cluster.member(2).http("/metrics").body())
                        .contains("filbert_object_owned_entries{name=\"number@0\",type=\"atomic-long\"} 1");
                assertThat(InProcess.filbert(
                                List.of("status", "--address", cluster.member(2).address())))
                        .containsPattern("held@0 .* lock");
            }
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void allOutlastsACrashWithPersistenceAndComesBackFromABackupFile(@TempDir Path directory) {
        Path file = directory.resolve("cp.backup");
        MemberSpec spec = MemberSpec.filbert()
                .settings(FEW_PARTITIONS.formatted(53) + "persistence: {enabled: true, base-dir: "
                        + directory.resolve("data") + "}");
        try (MemberProcess first = spec.start();
                MemberProcess target = MemberSpec.filbert()
                        .settings(FEW_PARTITIONS.formatted(31))
                        .launch();
                OlderClient client = OlderClient.of(first)) {
            long[] fences = fill(client);
            FlakeIdGenerator ids = client.instance().getFlakeIdGenerator("ids");
            long lastId = LongStream.generate(ids::newId).limit(100).max().orElseThrow();
            first.kill();
            try (MemberProcess second = spec.start()) {
                check(client, true);
                assertThat(client.cp().getLock("held@0").getFence()).isEqualTo(fences[0]);
                assertThat(ids.newId()).isGreaterThan(lastId);
                assertThat(Backups.filbert(second, "backup", file)).startsWith("0 ");
                client.close();
            }

            assertThat(Backups.filbert(target.awaitReady(), "restore", file)).startsWith("0 ");
            try (OlderClient anew = OlderClient.of(target)) {
                check(anew, false);
                assertThat(anew.cp().getLock("held@0").tryLockAndGetFence()).isGreaterThan(fences[0]);
                assertThat(anew.instance().getFlakeIdGenerator("ids").newId()).isGreaterThan(lastId);
            }
        }
    }

    /** The client sends each call to any member, so half of them wait on one that is not the owner. */
    @Test
    @Tag("long")
    void functionsTakeTurnsThroughAnyMember() throws Exception {
        MemberSpec one = MemberSpec.filbert().userCode("", Functions.class);
        MemberSpec other = MemberSpec.filbert().userCode("", Functions.class);
        Stream.of(one, other)
                .forEach(spec -> spec.clusterName("functions").seeds(List.of(one.address(), other.address())));
        try (MemberProcess first = one.start();
                OlderClient client = OlderClient.of(first);
                MemberProcess second = other.launch()) {
            var number = client.cp().getAtomicLong("number");
            AtomicInteger calls = new AtomicInteger();
            Threads.inParallel(4, thread -> {
                for (int joined = 0; joined < 300 && calls.get() < 1_000_000; calls.incrementAndGet()) {
                    joined += client.instance().getCluster().getMembers().size() - 1;
                    assertThat(thread == 0 ? number.incrementAndGet() : number.alterAndGet(new Functions.Add(1)))
                            .isPositive();
                }
            });
            assertThat(number.get()).isEqualTo(calls.get());
            assertThat(client.instance().getCluster().getMembers()).hasSize(2);
            assertThat(first.log() + second.log()).doesNotContain("\n\tat ");
        }
    }

    @Test
    @Tag("long")
    void aSideWithoutTheMajorityServesMapsButNoCpCallUntilAnOperatorSaysSo() {
        String settings = "on-split: BOTH_SIDES\nproperties: {hazelcast.max.no.heartbeat.seconds: 5}";
        MemberSpec older = MemberSpec.filbert().settings(settings);
        MemberSpec younger = MemberSpec.filbert().settings(settings);
        Stream.of(older, younger)
                .forEach(spec -> spec.clusterName("sides").seeds(List.of(older.address(), younger.address())));
        try (MemberProcess first = older.start();
                MemberProcess second = younger.start()) {
            await().atMost(60, SECONDS)
                    .until(() -> second.http("/hazelcast/health/cluster-safe").status() == 200
                            && second.http("/hazelcast/health/cluster-size")
                                    .body()
                                    .strip()
                                    .equals("2"));
            try (OlderClient client = OlderClient.of(second)) {
                client.cp().getAtomicLong("number").set(7);
            }
            first.signal("STOP");
            await().atMost(60, SECONDS)
                    .until(() -> second.http("/hazelcast/health/cluster-size")
                            .body()
                            .strip()
                            .equals("1"));

            try (OlderClient client = OlderClient.of(second)) {
                client.instance().getMap("map").set(1, 1);
                assertThatThrownBy(client.cp().getAtomicLong("number")::get).hasMessageContaining("needs a majority");
                assertThat(InProcess.filbert(List.of("recover", "--accept-loss", "--address", second.address())))
                        .startsWith("0 ");
                assertThat(client.cp().getAtomicLong("number").get()).isEqualTo(7);
            }
        }
    }

    /** A call needs the state, the sessions and the receipts, each of which may have gone to the disk. */
    @Test
    void callsWorkOnEntriesThatHaveGoneToTheDiskTier(@TempDir Path directory) {
        String tier = "native-memory: {capacity: 16 MB, disk-tier: {directory: '" + directory + "', capacity: 1 GB}}";
        try (MemberProcess member = MemberSpec.filbert().settings(tier).start();
                OlderClient client = OlderClient.of(member)) {
            fill(client);
            IntStream.range(0, 4000)
                    .forEach(key -> client.instance().getMap("ballast").set(key, Bytes.random(key, 20_000)));

            check(client, true);
            for (int group = 0; group < GROUPS; group++) {
                client.cp().getLock("held@" + group).unlock();
                client.cp().getSemaphore("held@" + group).release(2);
                assertThat(client.cp().getSemaphore("held@" + group).drainPermits())
                        .isEqualTo(5);
            }
        }
    }

    /** Returns the fences of the locks, which this thread goes on holding. */
    private static long[] fill(OlderClient client) {
        CPSubsystem cp = client.cp();
        long[] fences = new long[GROUPS];
        for (int group = 0; group < GROUPS; group++) {
            client.instance().getPNCounter("counter-" + group).addAndGet(group + 1);
            cp.getAtomicLong("number@" + group).set(group + 1);
            cp.getAtomicReference("reference@" + group).set("text " + group);
            cp.getCountDownLatch("latch@" + group).trySetCount(group + 1);
            cp.getSemaphore("contended@" + group).init(1);
            cp.getSemaphore("held@" + group).init(5);
            assertThat(cp.getSemaphore("held@" + group).tryAcquire(2)).isTrue();
            fences[group] = cp.getLock("held@" + group).lockAndGetFence();
        }
        return fences;
    }

    private static void check(OlderClient client, boolean sessionsLive) {
        CPSubsystem cp = client.cp();
        for (int group = 0; group < GROUPS; group++) {
            assertThat(cp.getAtomicLong("number@" + group).get()).isEqualTo(group + 1);
            assertThat(client.instance().getPNCounter("counter-" + group).get()).isEqualTo(group + 1);
            assertThat(cp.<String>getAtomicReference("reference@" + group).get())
                    .isEqualTo("text " + group);
            assertThat(cp.getCountDownLatch("latch@" + group).getCount()).isEqualTo(group + 1);
            assertThat(cp.getSemaphore("held@" + group).availablePermits()).isEqualTo(sessionsLive ? 3 : 5);
            assertThat(cp.getLock("held@" + group).isLocked()).isEqualTo(sessionsLive);
        }
    }

    /** No call may fail: the client sends each again by itself. */
    private Void contend(OlderClient client, int group, List<Long> granted) throws InterruptedException {
        FencedLock lock = client.cp().getLock("contended@" + group);
        var semaphore = client.cp().getSemaphore("contended@" + group);
        for (int i = 0; !stopping && i < 100_000; i++) {
            granted.add(lock.lockAndGetFence());
            assertThat(semaphore.tryAcquire()).isTrue();
            Thread.sleep(20);
            semaphore.release();
            lock.unlock();
        }
        return null;
    }
}
