package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.structure.cp.FencedLockStructure;
import io.filbert.server.structure.cp.GroupStructure;
import io.filbert.server.structure.cp.SemaphoreStructure;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The clients of a fenced lock or a semaphore. They send a call again until it is answered, some send it once more long after
 * that, and some fall silent while they hold. Never do more hold it than it has permits, and in the end all are free.
 */
final class SimHolders implements SimStructure {
    private static final int CLIENTS = 4;
    private static final int SESSION_SECONDS = 6;
    private static final String NAME = "held";

    enum Kind {
        LOCK,
        SEMAPHORE,
        SEMAPHORE_WITHOUT_SESSIONS
    }

    private final CacheClients clients;
    private final Scheduler clock;
    private final Kind kind;
    private final int permits;
    private final Set<Long> fences = new HashSet<>();

    /** By time, the changes in what was held for certain: from a call's answer until the sending of a release that worked. */
    private final SortedMap<Long, Integer> changes = new TreeMap<>();

    private CpCalls group;
    private long highestFence;

    SimHolders(CacheClients clients, Kind kind) {
        this.clients = clients;
        this.kind = kind;
        clock = clients.clock;
        permits = kind == Kind.LOCK ? 1 : 3;
    }

    @Override
    public void start() {
        World world = clients.world;
        CpCalls.configure(world, GroupStructure.TYPE, Map.of(GroupStructure.SESSION_TTL.name(), SESSION_SECONDS));
        CpCalls.configure(world, FencedLockStructure.TYPE, Map.of());
        CpCalls.configure(world, SemaphoreStructure.TYPE, Map.of(SemaphoreStructure.INITIAL_PERMITS.name(), 3));
        group = CpCalls.of(world, kind.name());
        IntStream.range(0, CLIENTS).forEach(number -> new Holder(new UUID(11, clients.nextNumber())).begin());
    }

    private final class Holder {
        private final UUID client;
        private long session = CpCalls.NO_SESSION;

        Holder(UUID client) {
            this.client = client;
        }

        void begin() {
            if (kind == Kind.SEMAPHORE_WITHOUT_SESSIONS) {
                take();
                return;
            }
            session = CpCalls.NO_SESSION;
            clients.insist(client, group.onGroup(MessageType.CP_SESSION_CREATE_SESSION), answer -> {
                session = answer.response().fixedLong(0);
                beat(session);
                take();
            });
        }

        /** It goes on to the very end, so that nothing which a session has kept by mistake is freed. */
        private void beat(long beating) {
            if (session == beating) {
                Call call = group.onGroup(MessageType.CP_SESSION_HEARTBEAT_SESSION, beating);
                clients.world.withAnyMember(
                        member -> member.connectionOf(client).call(call, answer -> {}));
                clock.after(Scheduler.SECONDS, () -> beat(beating));
            }
        }

        private void take() {
            if (!clients.running) {
                return;
            }
            int wanted = kind == Kind.LOCK ? 1 : clock.between(1, 2);
            long timeoutMillis = clock.pick(List.of(-1L, 0L, 1 + clock.upTo(300)));
            long fenceBefore = highestFence;
            Consumer<MessageWriter> more = out -> (kind == Kind.LOCK ? out : out.putInt(wanted)).putLong(timeoutMillis);
            insist(
                    kind == Kind.LOCK ? MessageType.FENCED_LOCK_TRY_LOCK : MessageType.SEMAPHORE_ACQUIRE,
                    more,
                    answer -> {
                        long fence = kind == Kind.LOCK ? answer.response().fixedLong(0) : answer.isTrue() ? 1 : 0;
                        if (fence == 0) {
                            assertThat(timeoutMillis)
                                    .as("Holders broken: a wait has ended with nothing")
                                    .isNotNegative();
                            clients.after(100 * Scheduler.MILLIS, this::take);
                            return;
                        }
                        if (kind == Kind.LOCK) {
                            assertThat(fence > fenceBefore && fences.add(fence))
                                    .as("Holders broken: a fence is new")
                                    .isTrue();
                            highestFence = Math.max(highestFence, fence);
                        }
                        long sinceNanos = clock.now();
                        boolean fallsSilent = session != CpCalls.NO_SESSION && clock.chance(0.02);
                        clients.after(
                                200 * Scheduler.MILLIS, fallsSilent ? this::begin : () -> release(wanted, sinceNanos));
                    });
        }

        private void release(int held, long sinceNanos) {
            long untilNanos = clock.now();
            insist(
                    kind == Kind.LOCK ? MessageType.FENCED_LOCK_UNLOCK : MessageType.SEMAPHORE_RELEASE,
                    out -> out.putInt(held),
                    answer -> {
                        assertThat(kind == Kind.LOCK && answer.isTrue())
                                .as("Holders broken: a lock counts twice")
                                .isFalse();
                        changes.merge(sinceNanos, held, Integer::sum);
                        changes.merge(untilNanos, -held, Integer::sum);
                        clients.after(100 * Scheduler.MILLIS, this::take);
                    });
        }

        private void insist(MessageType type, Consumer<MessageWriter> more, Consumer<Answer> then) {
            insist(group.inSession(type, NAME, session, clients.nextNumber(), more), then);
        }

        private void insist(Call call, Consumer<Answer> then) {
            clients.send(client, call, answer -> {
                assertThat(answer.error()).as("Holders broken").doesNotContain("IllegalMonitorState", "IllegalState");
                if (answer.error().contains("SessionExpired")) {
                    begin();
                } else if (!answer.isOk()) {
                    insist(call, then);
                } else {
                    if (clock.chance(0.2)) {
                        clients.after(2 * Scheduler.SECONDS, () -> clients.send(client, call, stray -> {}));
                    }
                    then.accept(answer);
                }
            });
        }
    }

    @Override
    public boolean isAtRest() {
        return true;
    }

    @Override
    public void check() {
        int held = 0;
        for (int change : changes.values()) {
            held += change;
            assertThat(held).as("Holders broken: held of the %s", kind).isLessThanOrEqualTo(permits);
        }
        clock.runFor(2 * SESSION_SECONDS * Scheduler.SECONDS);
        MessageType type = kind == Kind.LOCK
                ? MessageType.FENCED_LOCK_GET_LOCK_OWNERSHIP
                : MessageType.SEMAPHORE_AVAILABLE_PERMITS;
        MessageReader last = CpCalls.ask(clients.world, clients.world.running().get(0), group.on(type, NAME))
                .response();
        assertThat(kind == Kind.LOCK ? 1 - last.fixedInt(Long.BYTES) : last.fixedInt(0))
                .as("Holders broken: free in the end of the %s", kind)
                .isEqualTo(permits);
    }
}
