package io.filbert.server.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.code_intelligence.jazzer.api.BugDetectors;
import io.filbert.cluster.wire.ControlMessage;
import io.filbert.cluster.wire.Envelope;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.object.ObjectRefusedException;
import io.filbert.object.ObjectShard;
import io.filbert.persistence.sim.LogFuzzing;
import io.filbert.protocol.MessageType;
import io.filbert.server.Calls;
import io.filbert.server.TestMember;
import io.filbert.server.engine.event.EventHub;
import io.filbert.server.peer.PeerLinks;
import io.filbert.server.wire.ControlSamples;
import io.filbert.server.wire.WireSamples;
import io.filbert.wire.Decoder;
import io.filbert.wire.Encoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;

/** The targets of {@code bin/fuzz}, on a member in this process. Whatever they throw is a finding. */
public final class Fuzzing {
    private static final List<MessageType> TYPES = List.of(MessageType.values());
    private static final List<String> OPENINGS =
            List.of("", "GET /", "GET /status.json HTTP/1.1\r\n", PeerLinks.PREAMBLE);

    private static Fuzzing running;

    final TestMember member = new TestMember(TestMember.Layout.ONE_WORKER);
    private final LogFuzzing log = new LogFuzzing();

    enum Target {
        /** A client's raw bytes. The first says whether it has authenticated. */
        FRAMES,
        /** A stranger's raw bytes, which may begin as HTTP or as another member's link. */
        OPENINGS,
        /** Whole messages of any type, with any parameters. */
        MESSAGES,
        /** A message on a link from another member, or effects in one. */
        LINKS,
        /** A control message or its envelope. */
        CONTROL,
        /** Edits to the files of a data directory. */
        LOG
    }

    public static void fuzzerInitialize() throws IOException {
        running = new Fuzzing();
        BugDetectors.allowNetworkConnections(
                (host, port) -> port == running.member.address().getPort());
        List<byte[]> seeds = seeds(Target.valueOf(System.getProperty("fuzz.target")));
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(Path.of(System.getProperty("fuzz.corpus"), "seed-" + i), seeds.get(i));
        }
    }

    public static void fuzzerTestOneInput(byte[] input) throws Exception {
        running.run(Target.valueOf(System.getProperty("fuzz.target")), input);
    }

    static List<byte[]> seeds(Target target) {
        if (target == Target.CONTROL) {
            return ControlSamples.level1().values().stream()
                    .map(message -> WireSamples.join(new byte[] {1}, Encoder.encode(ControlMessage.class, message)))
                    .toList();
        }
        Random random = new Random(1);
        Traffic traffic = new Traffic(random, 300);
        return IntStream.range(0, 256)
                .mapToObj(i -> {
                    byte[] seed = target == Target.FRAMES ? Wire.encode(traffic.request(i)) : new byte[80];
                    if (target == Target.MESSAGES || target == Target.LOG) {
                        random.nextBytes(seed);
                    }
                    return ByteBuffer.allocate(2 + seed.length)
                            .put((byte) i)
                            .put((byte) (i / 3))
                            .put(seed)
                            .array();
                })
                .toList();
    }

    void run(Target target, byte[] input) throws Exception {
        if (input.length < 3) {
            return;
        }
        ByteBuffer rest = ByteBuffer.wrap(input, 2, input.length - 2);
        switch (target) {
            case OPENINGS ->
                talk(
                        OPENINGS.get((input[0] & 0xff) % OPENINGS.size()).getBytes(UTF_8),
                        false,
                        Arrays.copyOfRange(input, 2, input.length));
            case FRAMES -> talk(Wire.preamble(), input[0] % 8 != 0, Arrays.copyOfRange(input, 2, input.length));
            case MESSAGES -> talk(Wire.preamble(), true, Wire.encode(message(input[0], input[1], rest)));
            case LINKS -> refusedOrRead(() -> onLink(input));
            case CONTROL -> decodeControl(input);
            case LOG -> log.run(input);
        }
        member.checkNoErrorLogged();
    }

    /** The member closes the connection when it has read everything. */
    private void talk(byte[] preamble, boolean authenticated, byte[] bytes) throws IOException {
        try (Socket socket =
                new Socket(member.address().getAddress(), member.address().getPort())) {
            socket.setSoTimeout(15_000);
            ByteArrayOutputStream all = new ByteArrayOutputStream();
            all.writeBytes(preamble);
            all.writeBytes(authenticated ? Wire.encode(Wire.authentication(TestMember.CLUSTER, "fuzz")) : new byte[0]);
            all.writeBytes(bytes);
            all.writeTo(socket.getOutputStream());
            socket.shutdownOutput();
            socket.getInputStream().transferTo(OutputStream.nullOutputStream());
        } catch (SocketException ignored) {
            // It has closed earlier, which is its answer to bad framing.
        }
    }

    private static List<Frame> message(byte typeIndex, byte fixedBytes, ByteBuffer in) {
        MessageType type = TYPES.get((typeIndex & 0xff) % TYPES.size());
        byte[] fixed = take(in, fixedBytes & 63);
        List<Frame> frames = new ArrayList<>();
        while (in.hasRemaining()) {
            int choice = in.get() & 0xff;
            frames.add(
                    switch (choice % 8) {
                        case 0 -> Frame.of(Calls.MAP);
                        case 1 -> Frame.of(Calls.key(0, choice / 64));
                        case 2 -> Frame.marker(Wire.BEGIN_STRUCTURE);
                        case 3 -> Frame.marker(Wire.END_STRUCTURE);
                        case 4 -> choice > 127 ? Frame.marker(Wire.NULL) : Frame.of(Calls.MAP_SERVICE);
                        default -> Frame.of(take(in, choice / 8));
                    });
        }
        return Wire.request(type.id(), 1, 0, fixed, frames.toArray(Frame[]::new));
    }

    private void onLink(byte[] input) {
        ByteBuffer message = ByteBuffer.allocateDirect(input.length).put(input).flip();
        if (EventHub.isPeerMessage(message)) {
            member.engine().events().onPeerMessage(message);
        } else if (input[0] < 0) {
            ObjectShard shard = member.engine().objects().shardOf(0);
            synchronized (shard.shard()) {
                shard.replicator().apply(0, message.position(1), false);
            }
        } else if (input[0] != 9) {
            // Type 9 is a forwarded call, which only a worker may take, and which holds one of the MESSAGES.
            member.cluster.newReader(new UUID(1, 1)).onMessage(message);
        }
    }

    private static void decodeControl(byte[] input) {
        ByteBuffer bytes = ByteBuffer.wrap(input, 1, input.length - 1);
        Class<?> type = input[0] % 8 == 0 ? Envelope.class : ControlMessage.class;
        try {
            Decoder.decode(type, bytes);
        } catch (IllegalArgumentException ignored) {
            // The message is dropped, with a line in the log.
        }
    }

    /** These close the link, with a line in the log. */
    private static void refusedOrRead(Runnable decoder) {
        try {
            decoder.run();
        } catch (IllegalArgumentException
                | IndexOutOfBoundsException
                | BufferUnderflowException
                | ObjectRefusedException ignored) {
            // A refusal.
        }
    }

    private static byte[] take(ByteBuffer in, int count) {
        byte[] bytes = new byte[Math.min(count, in.remaining())];
        in.get(bytes);
        return bytes;
    }
}
