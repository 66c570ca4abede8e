package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.TypeId;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * A cache that several clients create while members fail. Once one is told that it exists, no member may deny that, and each of
 * its keys has to be linearizable. Its reads change deadlines, so they are replicated too.
 */
class JCacheSimulationTest extends StructureSimulation {
    private static final String PREFIX = "/hz/";
    private static final String NAME = "prices";
    private static final int KEYS = 12;
    private static final List<Operation.Kind> KINDS =
            List.of(Operation.Kind.GET, Operation.Kind.PUT, Operation.Kind.PUT, Operation.Kind.REMOVE);

    @Override
    List<SimStructure> structures(CacheClients clients) {
        return List.of(new Users(clients, new ArrayList<>()));
    }

    @Test
    void theModelNoticesRepliesThatDoNotWaitForBackups() {
        assertThatSomeSeedNotices(Sabotage.ANSWER_WRITES_EARLY, "is not linearizable");
    }

    /** A {@code HazelcastExpiryPolicy} that answers with so many days each time. */
    private static byte[] policy(long days) {
        ByteBuffer out = ByteBuffer.allocate(53)
                .putInt(0)
                .putInt(TypeId.DATA_SERIALIZABLE)
                .put((byte) 1)
                .putInt(-13)
                .putInt(21);
        while (out.hasRemaining()) {
            out.putLong(days).putInt(6);
        }
        return out.array();
    }

    /** It has the backups and the split-brain rule that the scenario relies on. */
    private static void writeConfiguration(World world, MessageWriter out) {
        out.putBoolean(true)
                .begin()
                .frame()
                .putInt(world.config.maps().get(0).sync())
                .putInt(0)
                .putInt(0)
                .putInt(0);
        out.string(NAME).string(PREFIX).nullFrame().string("BINARY").nullFrame().nullFrame();
        out.nullFrame().nullFrame().nullFrame().nullFrame().bytes(policy(1));
        out.nullFrame().nullFrame();
        (world.minimumSize > 0 ? out.string("majority") : out.nullFrame())
                .nullFrame()
                .begin()
                .frame()
                .nullFrame()
                .end()
                .nullFrame()
                .end();
    }

    private record Users(CacheClients clients, List<Operation> history) implements SimStructure {
        @Override
        public void start() {
            IntStream.range(0, 4)
                    .forEach(user -> clients.after(5 * Scheduler.SECONDS, () -> create(new UUID(16, user))));
        }

        private void create(UUID client) {
            if (clients.running) {
                clients.send(
                        client,
                        new Call(MessageType.CACHE_CREATE_CONFIG, 0, out -> writeConfiguration(clients.world, out)),
                        answer -> {
                            if (answer.isOk()) {
                                use(client);
                            } else {
                                clients.after(100 * Scheduler.MILLIS, () -> create(client));
                            }
                        });
            }
        }

        private void use(UUID client) {
            Scheduler clock = clients.clock;
            if (clients.running) {
                send(
                        client,
                        clock.pick(KINDS),
                        clock.between(0, KEYS - 1),
                        () -> clients.after(100 * Scheduler.MILLIS, () -> use(client)));
            }
        }

        private void send(UUID client, Operation.Kind kind, int key, Runnable then) {
            Operation operation = new Operation(kind, key, clients.nextNumber(), 0);
            byte[] keyData = Numbers.key(key, clients.world.settings.partitionCount());
            byte[] policy = policy(clients.clock.between(1, 2));
            int partition = clients.world.partitionOf(key);
            Call call = switch (kind) {
                case GET ->
                    new Call(
                            MessageType.CACHE_GET,
                            partition,
                            out -> out.string(PREFIX + NAME).bytes(keyData).bytes(policy));
                case REMOVE ->
                    new Call(
                            MessageType.CACHE_GET_AND_REMOVE,
                            partition,
                            out -> out.putInt(1).string(PREFIX + NAME).bytes(keyData));
                default ->
                    new Call(
                            MessageType.CACHE_PUT,
                            partition,
                            out -> out.putBoolean(true)
                                    .putInt(1)
                                    .string(PREFIX + NAME)
                                    .bytes(keyData)
                                    .bytes(Numbers.value(operation.value))
                                    .nullFrame());
            };
            operation.startNanos = clients.clock.now();
            history.add(operation);
            clients.send(client, call, answer -> {
                operation.end(answer, clients.clock.now());
                then.run();
            });
        }

        @Override
        public boolean isAtRest() {
            return true;
        }

        @Override
        public void check() {
            int written = history.size();
            assertThat(written).as("calls on the cache").isPositive();
            IntStream.range(0, KEYS).forEach(key -> send(CacheClients.ANYBODY, Operation.Kind.GET, key, () -> {}));
            clients.clock.runFor(2 * Scheduler.SECONDS);
            assertThat(history.subList(written, history.size())).allMatch(read -> read.outcome == Operation.Outcome.OK);
            history.stream()
                    .collect(Collectors.groupingBy(operation -> operation.key))
                    .forEach((key, calls) -> assertThat(Linearizability.violation(calls))
                            .as("key %d is not linearizable", key)
                            .isEmpty());
        }
    }
}
