package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageType;
import io.filbert.server.engine.Entries;
import io.filbert.server.structure.counter.PnCounterStructure;
import io.filbert.server.structure.cp.AtomicLongStructure;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * The clients of a PN counter or an atomic long, who read it and add 1. That history is linearizable just if no two additions
 * give the same value, no value falls behind one that was answered earlier, and none counts more additions than were sent.
 */
final class SimCount implements SimStructure {
    private static final int CLIENTS = 3;

    private final CacheClients clients;
    private final boolean isAtomic;
    private final Set<Long> sums = new HashSet<>();
    private CpCalls group;
    private long highest;
    private long mayCount;

    SimCount(CacheClients clients, boolean isAtomic) {
        this.clients = clients;
        this.isAtomic = isAtomic;
    }

    /** With a delta of 0 it reads. {@code clock} is the frame of an earlier answer. */
    static Call onCounter(String name, long delta, byte[] clock) {
        return new Call(
                delta == 0 ? MessageType.PN_COUNTER_GET : MessageType.PN_COUNTER_ADD, Frames.NO_PARTITION, out -> {
                    if (delta != 0) {
                        out.putLong(delta).putBoolean(false);
                    }
                    out.putUuid(CacheClients.ANYBODY).string(name).bytes(clock);
                });
    }

    static byte[] clockOf(Answer answer) {
        answer.response().rewind();
        answer.response().nextBytes();
        return Entries.ofFrame(answer.response());
    }

    @Override
    public void start() {
        CpCalls.configure(clients.world, isAtomic ? AtomicLongStructure.TYPE : PnCounterStructure.TYPE, Map.of());
        group = CpCalls.of(clients.world, "count");
        IntStream.range(0, CLIENTS).forEach(client -> call(new UUID(10, client), new byte[0]));
    }

    private void call(UUID client, byte[] clock) {
        if (!clients.running) {
            return;
        }
        int delta = clients.clock.between(0, 1);
        long least = highest + delta;
        mayCount += delta;
        clients.send(client, request(delta, clock), answer -> {
            assertThat(answer.error()).as("Count broken").doesNotContain("ConsistencyLost", "Every replica");
            if (answer.isOk()) {
                see(answer, least);
                assertThat(delta == 0 || sums.add(answer.response().fixedLong(0)))
                        .as("Count broken: a new sum")
                        .isTrue();
            } else if (answer.outcome() == Operation.Outcome.REFUSED) {
                mayCount -= delta;
            }
            byte[] seen = answer.isOk() && !isAtomic ? clockOf(answer) : clock;
            clients.after(150 * Scheduler.MILLIS, () -> call(client, seen));
        });
    }

    private void see(Answer answer, long least) {
        long value = answer.response().fixedLong(0);
        assertThat(value).as("Count broken: the value").isBetween(least, Math.max(least, mayCount));
        highest = Math.max(highest, value);
    }

    private Call request(int delta, byte[] clock) {
        if (!isAtomic) {
            return onCounter("count", delta, clock);
        }
        return delta == 0
                ? group.on(MessageType.ATOMIC_LONG_GET, "count")
                : group.on(MessageType.ATOMIC_LONG_ADD_AND_GET, "count", out -> out.putLong(delta));
    }

    @Override
    public boolean isAtRest() {
        return true;
    }

    @Override
    public void check() {
        see(CpCalls.ask(clients.world, clients.world.running().get(0), request(0, new byte[0])), highest);
    }
}
