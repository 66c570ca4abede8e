package io.filbert.e2e.contract;

import static com.hazelcast.ringbuffer.OverflowPolicy.FAIL;
import static com.hazelcast.ringbuffer.OverflowPolicy.OVERWRITE;
import static io.filbert.e2e.harness.Heard.soon;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.ClientReliableTopicConfig;
import com.hazelcast.config.ReliableTopicConfig;
import com.hazelcast.config.RingbufferConfig;
import com.hazelcast.ringbuffer.ReadResultSet;
import com.hazelcast.ringbuffer.Ringbuffer;
import com.hazelcast.ringbuffer.StaleSequenceException;
import com.hazelcast.spi.exception.DistributedObjectDestroyedException;
import com.hazelcast.topic.ITopic;
import com.hazelcast.topic.TopicOverloadException;
import com.hazelcast.topic.TopicOverloadPolicy;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Heard;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Ringbuffer and reliable topics. */
interface RingbufferContract extends ContractTarget {
    @Test
    default void aRingbufferNumbersItsItemsAndOverwritesTheOldest() throws Exception {
        Ringbuffer<Object> ring = newRing(3, 0);
        assertThat(figuresOf(ring)).containsExactly(0L, -1L, 0L, 3L);
        List<Object> items = Samples.ofEveryType();
        for (int i = 0; i < items.size(); i++) {
            assertThat(ring.add(items.get(i))).isEqualTo(i);
            assertThat(ring.readOne(i)).isEqualTo(items.get(i));
        }
        long tail = items.size() + 2L;
        // Without a time-to-live, only a batch above the capacity fails.
        assertThat(done(ring.addAllAsync(List.of("a", "b", "c", "d"), FAIL))).isEqualTo(-1);
        assertThat(done(ring.addAllAsync(List.of("b", "c", "d"), FAIL))).isEqualTo(tail);

        assertThat(figuresOf(ring)).containsExactly(tail - 2, tail, 3L, 3L);
        assertThat(ring.capacity()).isEqualTo(3);
        assertThat(ring.readOne(tail - 2)).isEqualTo("b");
        assertThatThrownBy(() -> ring.readOne(tail - 3))
                .isInstanceOfSatisfying(
                        StaleSequenceException.class,
                        stale -> assertThat(stale.getHeadSeq()).isEqualTo(tail - 2));
        assertThatThrownBy(() -> ring.readOne(tail + 2)).isInstanceOf(IllegalArgumentException.class);
        ring.destroy();
        assertThat(client().getRingbuffer(ring.getName()).add("anew")).isZero();
    }

    @Test
    default void readManyKeepsWithinTheHeadAndTheTail() throws Exception {
        Ringbuffer<Integer> ring = newRing(5, 0);
        done(ring.addAllAsync(IntStream.range(0, 8).boxed().toList(), OVERWRITE));

        assertThat(describe(ring.readManyAsync(0, 1, 2, null))).isEqualTo("[3=3, 4=4] of 2, next 5");
        assertThat(describe(ring.readManyAsync(6, 0, 5, null))).isEqualTo("[6=6, 7=7] of 2, next 8");
        assertThat(done(ring.readManyAsync(8, 0, 5, null))).isEmpty();
        assertThat(done(ring.readManyAsync(80, 0, 5, null))).isEmpty();
    }

    @Test
    default void readManyReturnsLargeItemsTogether() throws Exception {
        Ringbuffer<String> ring = newRing(10, 0);
        List<String> items =
                IntStream.range(0, 9).mapToObj(i -> i + "x".repeat(400_000)).toList();
        items.forEach(ring::add);

        ReadResultSet<String> read = done(ring.readManyAsync(1, 1, 7, null));

        assertThat(read).containsExactlyElementsOf(items.subList(1, 8));
        assertThat(read.getSequence(6)).isEqualTo(7);
        assertThat(read.getNextSequenceToReadFrom()).isEqualTo(8);
    }

    @Test
    default void readersWaitForTheirItemsAndHoldUpNothingElse() throws Exception {
        Ringbuffer<String> ring = newRing(10, 0);
        ring.add("a");
        FutureTask<String> one = new FutureTask<>(() -> ring.readOne(1));
        new Thread(one).start();
        var two = ring.readManyAsync(1, 1, 1, null);
        var three = ring.readManyAsync(0, 3, 3, null);
        var tooFar = ring.readManyAsync(70, 1, 1, null);
        assertWaits(tooFar);
        assertThat(one.isDone()).isFalse();

        ring.add("b");
        assertThat(one.get(30, SECONDS)).isEqualTo("b");
        assertThat(describe(two)).isEqualTo("[1=b] of 1, next 2");
        assertWaits(three);
        ring.add("c");
        assertThat(describe(three)).isEqualTo("[0=a, 1=b, 2=c] of 3, next 3");
        // It began at whatever followed the tail when it came.
        soon().until(() -> ring.add("d") > 0 && tooFar.toCompletableFuture().isDone());
        assertThat(done(tooFar)).hasSize(1);
    }

    @Test
    default void aTimeToLiveProtectsItemsAndTheirEndLeavesTheSequence() throws Exception {
        Ringbuffer<String> lasting = newRing(3, 3600);
        done(lasting.addAllAsync(List.of("a", "b"), FAIL));
        assertThat(done(lasting.addAllAsync(List.of("c", "d"), FAIL))).isEqualTo(-1);
        assertThat(done(lasting.addAsync("c", FAIL))).isEqualTo(2);
        assertThat(done(lasting.addAsync("d", FAIL))).isEqualTo(-1);
        assertThat(done(lasting.addAsync("d", OVERWRITE))).isEqualTo(3);
        assertThat(figuresOf(lasting)).containsExactly(1L, 3L, 3L, 0L);

        Ringbuffer<Integer> brief = newRing(1000, 1);
        done(brief.addAllAsync(IntStream.range(0, 777).boxed().toList(), FAIL));
        soon().untilAsserted(() -> assertThat(figuresOf(brief)).containsExactly(777L, 776L, 0L, 1000L));
        assertThatThrownBy(() -> brief.readOne(776)).isInstanceOf(StaleSequenceException.class);
        var waiting = brief.readManyAsync(5, 1, 10, null);
        assertWaits(waiting);
        assertThat(brief.add(-1)).isEqualTo(777);
        assertThat(describe(waiting)).isEqualTo("[777=-1] of 1, next 778");
    }

    @Test
    default void destroyingARingbufferEndsAReadThatWaits() {
        Ringbuffer<String> ring = newRing(10, 0);
        ring.add("a");
        var waiting = ring.readManyAsync(1, 1, 1, null);
        assertWaits(waiting);
        // It follows the read through the same partition.
        assertThat(ring.size()).isOne();

        ring.destroy();

        assertThatThrownBy(() -> done(waiting)).hasCauseInstanceOf(DistributedObjectDestroyedException.class);
    }

    @Test
    default void aReliableTopicReachesEveryListenerInOrder() {
        String name = "news-" + UUID.randomUUID();
        client().getConfig().addReliableTopicConfig(new ReliableTopicConfig(name).setReadBatchSize(7));
        ITopic<Integer> topic = client().getReliableTopic(name);
        topic.publish(-1);
        Heard<?, ?> here = new Heard<>();
        Heard<?, ?> there = new Heard<>();
        try (Client other = newClient()) {
            topic.addMessageListener(message -> here.add("" + message.getMessageObject()));
            other.instance()
                    .getReliableTopic(name)
                    .addMessageListener(message -> there.add("" + message.getMessageObject()));

            IntStream.range(0, 100).forEach(topic::publish);

            String[] expected =
                    IntStream.range(0, 100).mapToObj(String::valueOf).toArray(String[]::new);
            here.expect(expected);
            there.expect(expected);
        }
        topic.destroy();
    }

    @Test
    default void aReliableTopicHasTheRingbufferBlockOfItsOwnName() {
        String name = "news-" + UUID.randomUUID();
        client().getConfig()
                .addRingBufferConfig(new RingbufferConfig(name).setCapacity(2).setTimeToLiveSeconds(3600));
        ClientConfig config = clientConfig()
                .addReliableTopicConfig(
                        new ClientReliableTopicConfig(name).setTopicOverloadPolicy(TopicOverloadPolicy.ERROR));
        try (Client strict = Client.connect(config)) {
            ITopic<String> topic = strict.instance().getReliableTopic(name);
            topic.publish("a");
            topic.publish("b");

            assertThatThrownBy(() -> topic.publish("c")).isInstanceOf(TopicOverloadException.class);
            assertThat(client().getRingbuffer("_hz_rb_" + name).size()).isEqualTo(2);
            topic.destroy();
        }
    }

    private <T> Ringbuffer<T> newRing(int capacity, int ttlSeconds) {
        String name = "ring-" + UUID.randomUUID();
        client().getConfig()
                .addRingBufferConfig(
                        new RingbufferConfig(name).setCapacity(capacity).setTimeToLiveSeconds(ttlSeconds));
        return client().getRingbuffer(name);
    }

    private static List<Long> figuresOf(Ringbuffer<?> ring) {
        return List.of(ring.headSequence(), ring.tailSequence(), ring.size(), ring.remainingCapacity());
    }

    private static <T> String describe(CompletionStage<ReadResultSet<T>> call) throws Exception {
        ReadResultSet<T> read = done(call);
        List<String> items = IntStream.range(0, read.size())
                .mapToObj(i -> read.getSequence(i) + "=" + read.get(i))
                .toList();
        return items + " of " + read.readCount() + ", next " + read.getNextSequenceToReadFrom();
    }

    private static <T> T done(CompletionStage<T> call) throws Exception {
        return call.toCompletableFuture().get(30, SECONDS);
    }

    private static void assertWaits(CompletionStage<?> call) {
        assertThatThrownBy(() -> call.toCompletableFuture().get(50, MILLISECONDS))
                .isInstanceOf(TimeoutException.class);
    }
}
