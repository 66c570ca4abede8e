package io.filbert.e2e;

import static io.filbert.e2e.harness.Bytes.KIB;
import static io.filbert.e2e.harness.Bytes.MIB;
import static io.filbert.e2e.harness.Wire.data;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.harness.RawClient;
import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Threads;
import io.filbert.e2e.harness.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A client that does not read its replies is pushed back. Each test asks for replies of 512 MiB. */
@EndToEnd
final class SlowReaderIT {
    private static final long GROWTH_LIMIT_BYTES = 160 * MIB;
    private static final String MAP = "slow";

    private MemberProcess member;

    /** One worker, so that the bystander shares it with the slow reader. */
    @BeforeAll
    void start() {
        member = MemberSpec.filbert().settings("workers: {count: 1}").start();
    }

    @AfterAll
    void stop() {
        member.close();
    }

    @Test
    void theMemberStopsReadingItsRequests() throws Exception {
        int requests = 8192;
        byte[] key = data(Bytes.random(1, 16 * KIB));
        byte[] value = data(Bytes.random(2, 64 * KIB));
        try (RawClient slow = RawClient.authenticated(member)) {
            slow.call(Wire.set(0, MAP, key, value)).requireSuccess();
            long before = member.residentBytes();
            var sent = new AtomicInteger();
            Threads.inParallel(2, thread -> {
                if (thread == 0) {
                    while (sent.get() < requests) {
                        slow.send(Wire.get(sent.get(), MAP, key));
                        sent.incrementAndGet();
                    }
                } else {
                    var last = new AtomicInteger(-1);
                    await().pollInterval(Duration.ofMillis(500)).until(() -> last.getAndSet(sent.get()) == sent.get());
                    assertThat(sent.get())
                            .as("requests sent before the push-back")
                            .isLessThan(requests);
                    assertBoundedAndServing(before, key, value);
                    assertEveryReplyArrives(slow, requests, value);
                }
            });
        }
    }

    @Test
    void oneReadFullOfRequestsForLargeValuesIsNotAnsweredAllAtOnce() throws IOException {
        int requests = 512;
        byte[] key = data("large");
        byte[] value = data(Bytes.random(3, MIB));
        try (RawClient slow = RawClient.authenticated(member)) {
            slow.call(Wire.set(0, MAP, key, value)).requireSuccess();
            long before = member.residentBytes();
            slow.send(Bytes.concat(IntStream.range(0, requests)
                    .mapToObj(id -> Wire.encode(Wire.get(id, MAP, key)))
                    .toArray(byte[][]::new)));
            assertBoundedAndServing(before, key, value);
            assertEveryReplyArrives(slow, requests, value);
        }
    }

    private void assertBoundedAndServing(long residentBytesBefore, byte[] key, byte[] value) throws IOException {
        try (RawClient bystander = RawClient.authenticated(member)) {
            for (int i = 0; i < 50; i++) {
                assertThat(bystander.call(Wire.get(i, MAP, key)).value()).isEqualTo(value);
            }
        }
        assertThat(member.residentBytes() - residentBytesBefore)
                .as("growth in bytes")
                .isLessThan(GROWTH_LIMIT_BYTES);
    }

    private static void assertEveryReplyArrives(RawClient slow, int requests, byte[] value) throws IOException {
        var answered = new BitSet();
        for (int i = 0; i < requests; i++) {
            Reply reply = slow.receive();
            assertThat(Arrays.mismatch(reply.value(), value))
                    .as("the first wrong byte")
                    .isEqualTo(-1);
            answered.set((int) reply.correlationId());
        }
        assertThat(answered.nextClearBit(0)).isEqualTo(requests);
    }
}
