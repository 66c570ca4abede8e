package io.filbert.store;

import static io.filbert.store.Serialized.bytes;
import static io.filbert.store.Serialized.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.filbert.store.StoreRig.Memory;
import io.filbert.store.index.Keyspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What readers and other threads may rely on. */
class SharedStoreTest {
    private static final int WRITERS = 3;
    private static final int KEYS_PER_WRITER = 3000;

    /** The heap is too small for all the keys, so pages change shard and purpose under the prefetcher. */
    @ParameterizedTest
    @EnumSource
    void writersKeepTheirOwnKeysBesideAPrefetcher(Memory memory) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        AtomicBoolean stop = new AtomicBoolean();
        try (StoreRig rig = StoreRig.of(memory, 400 << 10, 1 << 10, 4, 11)) {
            Keyspace keyspace = rig.addKeyspace();
            try {
                Future<?> prefetcher = threads.submit(() -> prefetch(rig, keyspace, stop));
                List<Future<Integer>> writers = new ArrayList<>();
                for (int i = 0; i < WRITERS; i++) {
                    int writer = i;
                    writers.add(threads.submit(() -> write(rig, keyspace, writer)));
                }
                long entries = 0;
                for (Future<Integer> writer : writers) {
                    entries += writer.get();
                }
                stop.set(true);
                prefetcher.get();
                rig.checkInvariants();
                for (int partition = 0; partition < rig.store.partitionCount(); partition++) {
                    entries -= rig.clear(keyspace, partition);
                }
                assertThat(entries).isZero();
                rig.checkAllFreed();
            } finally {
                // Closing the heap under a running thread would crash the JVM.
                stop.set(true);
                threads.shutdown();
                assertThat(threads.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void readsWriteNothingToTheRecordHeap(Memory memory) {
        try (StoreRig rig = StoreRig.of(memory, 4 << 20, 4 << 10, 2, 3)) {
            Keyspace keyspace = rig.addKeyspace();
            for (int i = 0; i < 1000; i++) {
                rig.put(keyspace, number(i), bytes(i, i), Shard.NEXT_VERSION);
            }
            long checksum = rig.recordHeap.checksum();
            rig.recordHeap.readOnly = true;
            Arrays.fill(rig.store.records.blocks, null);

            Prefetcher prefetcher = new Prefetcher(rig.store, 2000);
            for (int i = 0; i < 2000; i++) {
                prefetcher.add(keyspace, rig.key(number(i)));
                assertArrayEquals(i < 1000 ? bytes(i, i) : null, rig.get(keyspace, number(i)));
            }
            prefetcher.run();
            for (int partition = 0; partition < 3; partition++) {
                rig.scan(keyspace, partition, Shard.START, entry -> Serialized.valueOf(entry).length > 0);
            }

            assertThat(rig.recordHeap.checksum()).isEqualTo(checksum);
        }
    }

    private static int write(StoreRig rig, Keyspace keyspace, int writer) {
        Random random = new Random(writer);
        Map<Integer, byte[]> model = new HashMap<>();
        for (int step = 0; step < 60_000; step++) {
            int key = writer * KEYS_PER_WRITER + random.nextInt(KEYS_PER_WRITER);
            assertArrayEquals(model.get(key), rig.get(keyspace, number(key)));
            if (random.nextInt(10) < (step / 10_000 % 2 == 0 ? 8 : 2)) {
                byte[] value = bytes(random.nextInt(random.nextInt(10) == 0 ? 1000 : 40), step);
                if (rig.putReclaiming(keyspace, number(key), value) != Shard.NO_ROOM) {
                    model.put(key, value);
                }
            } else {
                assertEquals(model.remove(key) != null, rig.remove(keyspace, number(key)));
            }
        }
        return model.size();
    }

    @SuppressWarnings("ThreadPriorityCheck")
    private static void prefetch(StoreRig rig, Keyspace keyspace, AtomicBoolean stop) {
        Random random = new Random(0);
        Prefetcher prefetcher = new Prefetcher(rig.store, 64);
        while (!stop.get()) {
            for (int i = 0; i < 64; i++) {
                prefetcher.add(keyspace, rig.key(number(random.nextInt(WRITERS * KEYS_PER_WRITER))));
            }
            // Lets the handles that it has read go stale.
            Thread.yield();
            prefetcher.run();
            rig.move();
        }
    }
}
