package io.filbert.server.backup.member;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Wire;
import io.filbert.server.Calls;
import io.filbert.server.Connection;
import io.filbert.server.TestMember;
import io.filbert.server.backup.format.Mark;
import io.filbert.server.backup.format.Selection;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.ShardAccess;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What makes a cut consistent. Between real members, the moments that matter here are too brief to aim at. */
class CaptureTest {
    private static final int PARTITION = 0;

    private final TestMember member = new TestMember(TestMember.Layout.ONE_WORKER);
    private final Engine engine = member.engine();
    private final ShardAccess shards = new ShardAccess(engine);
    private final Capture capture = new Capture(engine, new UUID(0, 1), new Selection(List.of()));

    private Connection writer;

    @BeforeEach
    void walk() throws IOException {
        writer = member.connect();
        writer.call(set(1)).requireSuccess();
        capture.begin(shards);
        shards.enter(PARTITION, () -> capture.openTap(PARTITION).walk(object -> true));
        writer.call(set(2)).requireSuccess();
    }

    @AfterEach
    void stop() throws IOException {
        member.close();
    }

    @Test
    void aHoldKeepsWritesWaitingAndLetsReadsPass() throws IOException {
        holdFor(TimeUnit.HOURS.toNanos(1));
        writer.send(set(3));
        writer.checkOnlyPingIsAnswered();
        assertThat(member.connect().call(Calls.get(1, Calls.key(PARTITION, 3))).value())
                .isNull();

        assertThat(capture.release(shards, 1)).extracting(Mark::entries).containsExactly(2L);
        writer.receive(3).requireSuccess();
    }

    @Test
    void aWriteAfterAHoldHasRunOutVoidsItsMark() throws IOException {
        holdFor(0);
        assertThat(capture.release(shards, 1)).hasSize(1);

        writer.call(set(3)).requireSuccess();
        assertThat(capture.release(shards, 1)).isEmpty();
    }

    @Test
    void aChangeOfOwnerVoidsAMark() {
        holdFor(0);
        shards.enter(PARTITION, () -> {
            engine.objects().setOwned(PARTITION, false);
            engine.objects().setOwned(PARTITION, true);
        });
        assertThat(capture.release(shards, 1)).isEmpty();
    }

    @Test
    void theEndLetsWritesGoAndLeavesNothing() throws IOException {
        holdFor(TimeUnit.HOURS.toNanos(1));
        writer.send(set(3));
        assertThat(capture.backlogBytes()).isPositive();

        capture.end(shards);
        writer.receive(3).requireSuccess();
        assertThat(capture.backlogBytes()).isZero();
    }

    @Test
    void aHoldNeverJoinsTwoTurnsOfSlowedWriters() {
        long milli = TimeUnit.MILLISECONDS.toNanos(1);
        for (int heldAt = 1000; heldAt < 1060; heldAt++) {
            int longest = 0;
            for (int now = 900, waited = 0; now < 1300; now++) {
                boolean waits = (now >= heldAt && now < heldAt + 50)
                        || Capture.isTurnToWait(now * milli, now < heldAt ? 0 : heldAt * milli);
                waited = waits ? waited + 1 : 0;
                longest = Math.max(longest, waited);
            }
            assertThat(longest).isBetween(50, 80);
        }
    }

    private void holdFor(long nanos) {
        shards.enter(PARTITION, () -> capture.tapOf(PARTITION).hold(1, engine.nanoTime() + nanos));
    }

    private static List<Wire.Frame> set(int number) {
        return Calls.set(number, Calls.key(PARTITION, number), Calls.value(16, number));
    }
}
