package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.protocol.MessageType;
import io.filbert.server.structure.cp.LatchStructure;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The clients of a latch that is set again and again. Each count is sent until it is answered, and then once more. The waiter
 * of a round has to go on when all its counts have been sent, and not before.
 */
final class SimLatch implements SimStructure {
    private static final int COUNT = 3;
    private static final String NAME = "gate";
    private static final UUID COUNTER = new UUID(12, 0);
    private static final UUID WAITER = new UUID(12, 1);

    private final CacheClients clients;
    private CpCalls group;
    private int round;
    private int sent;

    SimLatch(CacheClients clients) {
        this.clients = clients;
    }

    @Override
    public void start() {
        CpCalls.configure(clients.world, LatchStructure.TYPE, Map.of());
        group = CpCalls.of(clients.world, "latch");
        beginRound();
    }

    /** The setting has no invocation uid, so a stray copy of it could begin a round. Hence each round is asked for. */
    private void beginRound() {
        if (!clients.running) {
            return;
        }
        clients.insist(
                COUNTER,
                group.on(MessageType.COUNT_DOWN_LATCH_TRY_SET_COUNT, NAME, out -> out.putInt(COUNT)),
                set -> clients.insist(COUNTER, group.on(MessageType.COUNT_DOWN_LATCH_GET_ROUND, NAME), answer -> {
                    assertThat(answer.response().fixedInt(0))
                            .as("Latch broken: the round")
                            .isEqualTo(++round);
                    sent = 0;
                    await();
                    clients.after(300 * Scheduler.MILLIS, this::countDown);
                }));
    }

    private void await() {
        UUID invocation = new UUID(13, clients.nextNumber());
        long timeoutMillis = clients.clock.pick(List.of(100L, 600_000L));
        clients.insist(
                WAITER,
                group.on(
                        MessageType.COUNT_DOWN_LATCH_AWAIT,
                        NAME,
                        out -> out.putUuid(invocation).putLong(timeoutMillis)),
                answer -> {
                    if (answer.isTrue()) {
                        assertThat(sent)
                                .as("Latch broken: counts before it opened")
                                .isEqualTo(COUNT);
                        beginRound();
                    } else {
                        await();
                    }
                });
    }

    private void countDown() {
        UUID invocation = new UUID(13, clients.nextNumber());
        int expected = round;
        Call call = group.on(
                MessageType.COUNT_DOWN_LATCH_COUNT_DOWN,
                NAME,
                out -> out.putUuid(invocation).putInt(expected));
        boolean isLast = ++sent == COUNT;
        clients.insist(
                COUNTER,
                call,
                first -> clients.insist(COUNTER, call, second -> {
                    if (!isLast) {
                        clients.after(300 * Scheduler.MILLIS, this::countDown);
                    }
                }));
    }

    @Override
    public boolean isAtRest() {
        return true;
    }

    @Override
    public void check() {
        Call call = group.on(MessageType.COUNT_DOWN_LATCH_GET_ROUND, NAME);
        assertThat(CpCalls.ask(clients.world, clients.world.running().get(0), call)
                        .response()
                        .fixedInt(0))
                .as("Latch broken: the last round")
                .isEqualTo(round)
                .isPositive();
    }
}
