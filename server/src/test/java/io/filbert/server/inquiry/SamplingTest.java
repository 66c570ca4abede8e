package io.filbert.server.inquiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Wire;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.server.Connection;
import io.filbert.server.TestMember;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.RequestObserver;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SamplingTest {
    private final TestMember member = new TestMember(TestMember.Layout.ONE_WORKER);

    @AfterEach
    void stop() throws IOException {
        member.close();
    }

    @Test
    void aHotKeyStandsOutOfALoadThatGoesRoundFarMoreKeysThanAreKept() {
        HotKeys counts = new HotKeys(new Question("", 0, "*", 1));
        RequestObserver sampler = counts.newSampler();
        Request request = new Request(member.engine());
        byte[] hot = Wire.encode(Wire.get(1, "map", Wire.data("hot")));
        List<byte[]> cold = IntStream.range(0, 20_000)
                .mapToObj(i -> Wire.encode(Wire.delete(1, "map", Wire.data(i))))
                .toList();

        for (int i = 0; i < 1_000_000; i++) {
            byte[] message = i % 8 == 5 ? hot : cold.get(i % cold.size());
            request.wrap(HeapMessageWriter.littleEndian(message), 0, message.length);
            request.decode();
            sampler.see(null, request);
        }

        // The estimates' standard deviations are 5% and 2%.
        HotKeys.Count first = counts.topKeys(1).get(0);
        assertThat(first.key.data()).isEqualTo(ByteBuffer.wrap(Wire.data("hot")));
        assertThat(first.reads).isBetween(75_000L, 175_000L);
        assertThat(first.writes).isZero();
        assertThat(counts.topObjects(1).get(0).total()).isBetween(900_000L, 1_100_000L);
        assertThat(counts.topKeys(Integer.MAX_VALUE))
                .as("the others, of which a few may have been lucky")
                .hasSizeLessThan(30);
    }

    @Test
    void aLargeEntryIsFoundInTheFirstStepAndAllAreReadInTime() throws Exception {
        Connection client = member.connect();
        client.sendAll(IntStream.range(0, 20_000)
                .mapToObj(i -> Wire.set(i, "map", Wire.data(i), Wire.data(new byte[i == 777 ? 50_000 : 100])))
                .toList());
        client.receiveAll(20_000);
        ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
        try {
            TopKeys.Scan brief = new BigKeys(member.engine(), new Question("", 0, "*", 1), thread)
                    .start()
                    .get();
            TopKeys.Scan whole = new BigKeys(member.engine(), new Question("", 60_000, "*", 1), thread)
                    .start()
                    .get();

            assertThat(brief.examined()).isLessThan(1000);
            assertThat(brief.largest().get(0).key().data()).isEqualTo(ByteBuffer.wrap(Wire.data(777)));
            assertThat(whole).isEqualTo(new TopKeys.Scan(brief.largest(), 20_000, 20_000));
        } finally {
            thread.shutdown();
        }
    }
}
