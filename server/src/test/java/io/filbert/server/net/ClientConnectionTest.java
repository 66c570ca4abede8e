package io.filbert.server.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageType;
import io.filbert.server.Calls;
import io.filbert.server.TestMember;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterProperty;

/** The whole way from bytes to replies. Every disconnect checks that no buffer is left and no error was logged. */
@PropertyDefaults(shrinking = ShrinkingMode.OFF)
class ClientConnectionTest {
    private static final int REQUESTS = 100;

    private final EmbeddedClient client = new EmbeddedClient();

    @AfterProperty
    void closeMember() throws IOException {
        client.close();
    }

    @Property(seed = "1", tries = 25)
    void repliesDoNotDependOnWhereReadsOrFragmentsEnd(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Traffic traffic = new Traffic(random, random.nextInt(3) == 0 ? 700_000 : 5000);
        List<List<Frame>> whole = new ArrayList<>();
        List<List<Frame>> fragmented = new ArrayList<>();
        for (int id = 0; id < REQUESTS; id++) {
            List<Frame> request = id == 0 ? Calls.onMap(MessageType.MAP_CLEAR, id) : traffic.request(id);
            whole.add(request);
            if (request.size() > 1 && random.nextInt(4) == 0) {
                List<List<Frame>> fragments = traffic.fragments(id, request);
                // A message begins in between earlier ones, and counts from where it ends.
                fragmented.add(random.nextInt(fragmented.size() + 1), fragments.get(0));
                fragmented.addAll(fragments.subList(1, fragments.size()));
            } else {
                fragmented.add(request);
            }
        }

        client.connectAndAuthenticate();
        whole.forEach(request -> client.send(Wire.encode(request)));
        Map<Long, Reply> expected = repliesById();
        client.disconnect();
        assertThat(expected).hasSize(REQUESTS);
        expected.values().forEach(Reply::requireSuccess);

        for (List<List<Frame>> messages : List.of(whole, fragmented)) {
            client.connectAndAuthenticate();
            sendInRandomReads(Calls.encode(messages), random);
            assertTrue(expected.equals(repliesById()), "the replies are the same");
            client.disconnect();
        }
    }

    @Property(seed = "2", tries = 100)
    void everyMutatedRequestGetsOneReplyAndTheConnectionStays(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Traffic traffic = new Traffic(random, 300);
        client.connectAndAuthenticate();

        List<List<Frame>> requests = IntStream.range(0, REQUESTS)
                .mapToObj(id -> traffic.mutate(traffic.request(id)))
                .toList();

        sendInRandomReads(Calls.encode(requests), random);

        Map<Long, Reply> replies = repliesById();
        assertThat(IntStream.range(0, REQUESTS)
                        .filter(id -> !replies.containsKey((long) id))
                        .mapToObj(id -> MessageType.describe(Integer.reverseBytes(
                                ByteBuffer.wrap(requests.get(id).get(0).bytes()).getInt()))))
                .as("without a reply")
                .isEmpty();
        assertEquals(REQUESTS, replies.size());
        assertTrue(client.isOpen());
        client.disconnect();
    }

    @Property(seed = "3", tries = 1000)
    void spoiledBytesGetWellFormedRepliesOrAClose(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Traffic traffic = new Traffic(random, 300);
        List<List<Frame>> messages = new ArrayList<>();
        messages.add(Wire.authentication(TestMember.CLUSTER, "test"));
        for (int id = 1; id < 6; id++) {
            List<Frame> request = traffic.request(id);
            messages.addAll(request.size() > 1 && id % 2 == 0 ? traffic.fragments(id, request) : List.of(request));
        }
        byte[] stream = Calls.encode(messages);
        for (int i = random.nextInt(4); i >= 0; i--) {
            traffic.spoil(stream, 0);
        }
        client.connect();

        sendInRandomReads(stream, random);

        client.takeReplies().forEach(ClientConnectionTest::checkWellFormed);
        client.disconnect();
    }

    /** The smallest object has 16 bytes, so the bound holds only if no request makes one. A read may. */
    @Example
    void steadyGetsAndSetsAllocateNothing() throws IOException {
        int requests = 1000;
        byte[] stream = Calls.encode(IntStream.range(0, requests)
                .mapToObj(id -> id % 2 == 0
                        ? Calls.set(id, Wire.data("key" + id), Calls.value(100, id))
                        : Calls.get(id, Wire.data("key" + (id - 1))))
                .toList());
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        client.connectAndAuthenticate();

        long fewestBytes = Long.MAX_VALUE;
        for (int round = 0; round < 20; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            client.send(stream);
            fewestBytes = Math.min(fewestBytes, threads.getCurrentThreadAllocatedBytes() - before);
            assertThat(client.dropReplies()).isGreaterThan(requests / 2 * 100);
        }

        assertThat(fewestBytes).isLessThan(2L * requests);
        client.disconnect();
    }

    private void sendInRandomReads(byte[] stream, Random random) {
        for (int from = 0, to; from < stream.length; from = to) {
            to = Math.min(
                    stream.length, from + 1 + random.nextInt(1 << random.nextInt(stream.length > 100_000 ? 19 : 12)));
            client.sendOneRead(stream, from, to);
        }
    }

    private Map<Long, Reply> repliesById() throws IOException {
        Map<Long, Reply> replies = new HashMap<>();
        for (Reply reply : client.takeReplies()) {
            checkWellFormed(reply);
            if ((reply.frames().get(0).flags() & Frames.EVENT) == 0) {
                assertNull(replies.put(reply.correlationId(), reply), "an earlier reply to the same request");
            }
        }
        return replies;
    }

    private static void checkWellFormed(Reply reply) {
        assertEquals(Wire.UNFRAGMENTED, reply.frames().get(0).flags() & Wire.UNFRAGMENTED);
        int depth = 0;
        for (Frame frame : reply.frames()) {
            depth += (frame.flags() & Wire.BEGIN_STRUCTURE) != 0 ? 1 : 0;
            depth -= (frame.flags() & Wire.END_STRUCTURE) != 0 ? 1 : 0;
            assertTrue(depth >= 0, "a structure ends that has begun");
        }
        assertEquals(0, depth, "open structures");
        if (reply.errorCode() != Reply.NO_ERROR) {
            String text = new String(reply.frames().get(5).bytes(), UTF_8);
            assertFalse(
                    text.isEmpty() || text.contains("Internal error"),
                    reply.errorCode() + " to " + reply.correlationId() + ": " + text);
        }
    }
}
