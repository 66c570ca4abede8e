package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.server.structure.flake.FlakeIdStructure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/** The clients of one id generator. A batch lies above all that were answered before it was asked for, and shares no id. */
final class SimIds implements SimStructure {
    private static final int CLIENTS = 3;

    private final CacheClients clients;
    private final String name;
    private final List<Batch> batches = new ArrayList<>();
    private long highest = Long.MIN_VALUE;

    record Batch(long first, long increment, int count) {
        static Batch of(Answer answer) {
            MessageReader in = answer.response();
            return new Batch(in.fixedLong(0), in.fixedLong(8), in.fixedInt(16));
        }

        long last() {
            return first + increment * (count - 1);
        }

        boolean sharesAnIdWith(Batch other) {
            return (first - other.first) % increment == 0 && first <= other.last() && other.first <= last();
        }
    }

    SimIds(CacheClients clients, String name) {
        this.clients = clients;
        this.name = name;
    }

    static Call newBatch(String name, int count) {
        return new Call(
                MessageType.FLAKE_ID_GENERATOR_NEW_ID_BATCH,
                Frames.NO_PARTITION,
                out -> out.putInt(count).string(name));
    }

    @Override
    public void start() {
        CpCalls.configure(clients.world, FlakeIdStructure.TYPE, Map.of());
        IntStream.range(0, CLIENTS).forEach(client -> ask(new UUID(9, client)));
    }

    /** The large batches keep it as far ahead of the clock as it may be. */
    private void ask(UUID client) {
        if (!clients.running) {
            return;
        }
        long highestBefore = highest;
        clients.send(client, newBatch(name, clients.clock.pick(List.of(1, 100, 100_000))), answer -> {
            if (answer.isOk()) {
                Batch batch = Batch.of(answer);
                assertThat(batch.first).as("Ids broken: the first of a batch").isGreaterThan(highestBefore);
                assertThat(batch.count).isPositive();
                highest = Math.max(highest, batch.last());
                batches.add(batch);
            }
            clients.after(200 * Scheduler.MILLIS, () -> ask(client));
        });
    }

    @Override
    public boolean isAtRest() {
        return true;
    }

    @Override
    public void check() {
        batches.sort(Comparator.comparingLong(Batch::first));
        for (int i = 1; i < batches.size(); i++) {
            assertThat(batches.get(i).first)
                    .as("Ids broken: batches overlap")
                    .isGreaterThan(batches.get(i - 1).last());
        }
        assertThat(CpCalls.ask(clients.world, clients.world.running().get(0), newBatch(name, 1)))
                .matches(answer -> Batch.of(answer).first > highest, "Ids broken: the last batch");
    }
}
