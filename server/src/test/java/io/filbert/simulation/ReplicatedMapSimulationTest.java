package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.object.StoredObject;
import io.filbert.protocol.MessageType;
import io.filbert.server.config.BlockConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A replicated map that has no block. Each of its keys has to be linearizable, and on every member in the end. */
class ReplicatedMapSimulationTest extends StructureSimulation {
    private static final String NAME = "rates";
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

    private record Users(CacheClients clients, List<Operation> history) implements SimStructure {
        @Override
        public void start() {
            IntStream.range(0, 4).forEach(user -> use(new UUID(10, user)));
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
            Call call = switch (kind) {
                case GET -> Call.onKey(clients.world, MessageType.REPLICATED_MAP_GET, NAME, key);
                case REMOVE -> Call.onKey(clients.world, MessageType.REPLICATED_MAP_REMOVE, NAME, key);
                default ->
                    Call.onKey(clients.world, MessageType.REPLICATED_MAP_PUT, NAME, key, 0)
                            .with(operation.value);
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
            IntStream.range(0, KEYS).forEach(key -> send(CacheClients.ANYBODY, Operation.Kind.GET, key, () -> {}));
            clients.clock.runFor(2 * Scheduler.SECONDS);
            List<Operation> lastReads = history.subList(written, history.size());
            assertThat(lastReads).allMatch(read -> read.outcome == Operation.Outcome.OK);
            history.stream()
                    .collect(Collectors.groupingBy(operation -> operation.key))
                    .forEach((key, calls) -> assertThat(Linearizability.violation(calls))
                            .as("key %d is not linearizable", key)
                            .isEmpty());
            long present = lastReads.stream().filter(read -> read.found != 0).count();
            List<SimMember> members = clients.world.running();
            assertThat(members.stream()
                            .flatMap(member -> member.engine.objects().all().stream())
                            .filter(object -> object.name().equals(NAME))
                            .mapToLong(StoredObject::entries)
                            .sum())
                    .as("entries on all members")
                    .isEqualTo(present * Math.min(members.size(), 1 + BlockConfig.MAX_BACKUPS));
        }
    }
}
