package io.filbert.e2e;

import static io.filbert.e2e.harness.Bytes.KIB;
import static io.filbert.e2e.harness.Bytes.MIB;
import static io.filbert.e2e.harness.Wire.data;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.map.IMap;
import com.hazelcast.memory.NativeOutOfMemoryError;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.harness.RawClient;
import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Threads;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A member of 64 MiB, filled to the brim. The bulk goes over a raw socket, which is quicker than a real client. */
@EndToEnd
@ParameterizedClass(name = "{0} workers")
@ValueSource(ints = {2, 32})
final class FullMemoryIT {
    private static final long CAPACITY_BYTES = 64 * MIB;
    private static final long NINETY_PERCENT = CAPACITY_BYTES * 9 / 10;
    private static final int SMALL_VALUE_BYTES = 100;
    /** An 8-byte key, the value, and the 20 bytes of overhead that an entry may cost. */
    private static final int SMALL_ENTRY_BYTES = 8 + SMALL_VALUE_BYTES + 20;

    private static final int BATCH = 1000;
    private static final int[] LARGE_SIZES = {10_000, 100 * KIB, MIB};

    @Parameter
    int workers;

    private MemberProcess member;
    private Client client;
    private IMap<Long, byte[]> small;
    private IMap<Long, byte[]> large;

    @BeforeParameterizedClassInvocation
    void start() {
        member = MemberSpec.filbert()
                .settings("native-memory: {capacity: 64 MB}")
                .settings("workers: {count: " + workers + "}")
                .start();
        client = Client.smart(member);
        small = client.map("small");
        large = client.map("large");
    }

    @AfterEach
    void empty() {
        small.clear();
        large.clear();
    }

    @AfterParameterizedClassInvocation
    void stop() {
        client.close();
        member.close();
    }

    @Test
    void aFullMemberRefusesWritesAndLosesNothing() throws Exception {
        BitSet keys = fillWithSmallValues();
        byte[] tooLarge = new byte[4 * MIB];
        assertOutOfMemory(() -> small.put(0L, tooLarge));
        assertOutOfMemory(() -> small.set(0L, tooLarge));
        assertOutOfMemory(() -> small.replace(0L, smallValue(0), tooLarge));
        assertOutOfMemory(() -> small.putIfAbsent(-1L, tooLarge));
        assertOutOfMemory(() -> small.putAll(Map.of(0L, tooLarge)));
        assertOutOfMemory(() -> large.set(0L, tooLarge));

        assertThat(small.get(0L)).isEqualTo(smallValue(0));
        assertThat(small.containsKey(-1L)).isFalse();
        assertThat(large.isEmpty()).isTrue();
        assertSmallValuesIntact(keys);

        assertThat(small.remove(1L)).isEqualTo(smallValue(1));
        small.delete(2L);
        assertThat(small.size()).isEqualTo(keys.cardinality() - 2);
        small.clear();
        assertThat(fillWithLargeValues(MIB)).isGreaterThanOrEqualTo(NINETY_PERCENT);
    }

    @Test
    void aValueLargerThanTheMemberIsRefused() {
        large.set(0L, smallValue(0));
        assertOutOfMemory(() -> large.set(0L, new byte[65 * MIB]));
        assertThat(large.remove(0L)).isEqualTo(smallValue(0));
        assertThat(fillWithLargeValues(MIB)).isGreaterThanOrEqualTo(NINETY_PERCENT);
    }

    @Test
    void anEmptiedMemberTakesLargeValues() throws Exception {
        deleteSmallValues(fillWithSmallValues());
        assertThat(small.isEmpty()).isTrue();
        for (int size : LARGE_SIZES) {
            assertThat(fillWithLargeValues(size)).as("values of %d bytes", size).isGreaterThanOrEqualTo(NINETY_PERCENT);
            large.clear();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {10_000, 100 * KIB, MIB})
    @Tag("long")
    void deletingARandomHalfMakesRoomForLargeValues(int size) throws Exception {
        BitSet kept = fillWithSmallValues();
        var random = new SplittableRandom(size);
        var deleted = new BitSet();
        kept.stream().filter(key -> random.nextBoolean()).forEach(deleted::set);
        deleteSmallValues(deleted);
        kept.andNot(deleted);

        long keptBytes = (long) kept.cardinality() * SMALL_ENTRY_BYTES;
        assertThat(keptBytes + fillWithLargeValues(size)).isGreaterThanOrEqualTo(NINETY_PERCENT);
        assertSmallValuesIntact(kept);
    }

    /** Each thread has keys of its own and knows what they hold, while the others keep the compactor busy. */
    @Test
    void churnOfMixedSizesAtTheBrimLosesNothing() throws Exception {
        var refusals = new AtomicInteger();
        Threads.inParallel(4, thread -> {
            var random = new SplittableRandom(thread);
            var sizes = new HashMap<Long, Integer>();
            try (RawClient raw = RawClient.authenticated(member)) {
                for (int step = 0; step < 1500; step++) {
                    long key = thread + 4L * random.nextInt(800);
                    int size = random.nextInt(1 << random.nextInt(8, 21));
                    Reply reply = raw.call(Wire.set(step, large.getName(), data(key), data(Bytes.random(key, size))));
                    if (reply.errorCode() == Reply.NATIVE_OUT_OF_MEMORY) {
                        refusals.incrementAndGet();
                    } else {
                        reply.requireSuccess();
                        sizes.put(key, size);
                    }
                }
            }
            sizes.forEach((key, size) -> assertThat(large.get(key)).isEqualTo(Bytes.random(key, size)));
        });
        assertThat(refusals).hasPositiveValue();
    }

    @Test
    void mapsDestroyedUnderWritersGiveAllMemoryBack() throws Exception {
        Threads.inParallel(3, thread -> {
            try (RawClient raw = RawClient.authenticated(member)) {
                for (int round = 0; round < 30; round++) {
                    if (thread == 0) {
                        client.map("doomed").destroy();
                    } else {
                        var sets = new ArrayList<List<Frame>>();
                        for (int key = 0; key < 200; key++) {
                            sets.add(Wire.set(key, "doomed", data(key + 200L * round), data(new byte[10 * key])));
                        }
                        raw.callAll(sets).forEach(Reply::requireSuccess);
                    }
                }
            }
        });
        client.map("doomed").destroy();
        assertThat(fillWithLargeValues(MIB)).isGreaterThanOrEqualTo(NINETY_PERCENT);
    }

    /** Writes over several connections until each is refused, and returns the keys that were accepted. */
    private BitSet fillWithSmallValues() throws Exception {
        int connections = 4;
        var accepted = new BitSet();
        Threads.inParallel(connections, connection -> {
            try (RawClient raw = RawClient.authenticated(member)) {
                boolean refused = false;
                for (int from = connection * BATCH; !refused; from += connections * BATCH) {
                    var sets = new ArrayList<List<Frame>>();
                    for (int key = from; key < from + BATCH; key++) {
                        sets.add(Wire.set(key, small.getName(), data(key), data(smallValue(key))));
                    }
                    List<Reply> replies = raw.callAll(sets);
                    synchronized (accepted) {
                        for (Reply reply : replies) {
                            if (reply.errorCode() == Reply.NATIVE_OUT_OF_MEMORY) {
                                refused = true;
                            } else {
                                accepted.set((int) reply.requireSuccess().correlationId());
                            }
                        }
                        assertThat((long) accepted.cardinality() * SMALL_VALUE_BYTES)
                                .isLessThan(CAPACITY_BYTES);
                    }
                }
            }
        });
        assertThat((long) accepted.cardinality() * SMALL_ENTRY_BYTES).isGreaterThan(CAPACITY_BYTES * 8 / 10);
        return accepted;
    }

    /** Writes until the first refusal, reads a sample back, and returns the bytes stored. */
    private long fillWithLargeValues(int size) {
        long count = 0;
        try (RawClient raw = RawClient.authenticated(member)) {
            while (true) {
                Reply reply = raw.call(Wire.set(count, large.getName(), data(count), data(Bytes.random(count, size))));
                if (reply.errorCode() == Reply.NATIVE_OUT_OF_MEMORY) {
                    break;
                }
                reply.requireSuccess();
                count++;
                assertThat(count * size).isLessThanOrEqualTo(CAPACITY_BYTES);
            }
        } catch (IOException e) {
            throw new AssertionError("the connection broke after " + count + " values", e);
        }
        assertThat(large.size()).isEqualTo(count);
        for (long key = 0; key < count; key += 1 + count / 20) {
            assertThat(large.get(key)).isEqualTo(Bytes.random(key, size));
        }
        return count * size;
    }

    private void deleteSmallValues(BitSet keys) throws IOException {
        forEachKey(keys, key -> Wire.delete(key, small.getName(), data(key)), Reply::requireSuccess);
    }

    private void assertSmallValuesIntact(BitSet keys) throws IOException {
        assertThat(small.size()).isEqualTo(keys.cardinality());
        forEachKey(
                keys,
                key -> Wire.get(key, small.getName(), data(key)),
                reply -> assertThat(reply.value()).isEqualTo(data(smallValue(reply.correlationId()))));
    }

    private void forEachKey(BitSet keys, IntFunction<List<Frame>> request, Consumer<Reply> check) throws IOException {
        try (RawClient raw = RawClient.authenticated(member)) {
            for (int from = 0; from < keys.length(); from += BATCH) {
                int base = from;
                raw.callAll(keys.get(from, from + BATCH).stream()
                                .mapToObj(i -> request.apply(base + i))
                                .toList())
                        .forEach(check);
            }
        }
    }

    private static byte[] smallValue(long key) {
        return Bytes.random(key, SMALL_VALUE_BYTES);
    }

    private static void assertOutOfMemory(ThrowingCallable write) {
        assertThatThrownBy(write)
                .satisfiesAnyOf(
                        thrown -> assertThat(thrown).isInstanceOf(NativeOutOfMemoryError.class),
                        thrown -> assertThat(thrown).hasRootCauseInstanceOf(NativeOutOfMemoryError.class));
    }
}
