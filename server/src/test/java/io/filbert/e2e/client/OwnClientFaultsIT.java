package io.filbert.e2e.client;

import static io.filbert.e2e.client.OwnClients.join;
import static io.filbert.e2e.harness.Heard.soon;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.client.FilbertClient;
import io.filbert.client.IMap;
import io.filbert.client.Member;
import io.filbert.client.NativeOutOfMemoryException;
import io.filbert.client.OutcomeUnknownException;
import io.filbert.client.UnavailableException;
import io.filbert.client.listener.LifecycleState;
import io.filbert.client.listener.MembershipListener;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** Filbert's client with a member that hangs, dies, comes back or is full. */
@EndToEnd
final class OwnClientFaultsIT {
    record Point(int x, int y) {}

    @Test
    void onlyReadsAreRepeatedAndEverythingComesBackWithTheMember() {
        MemberSpec spec = MemberSpec.filbert();
        try (MemberProcess first = spec.start();
                FilbertClient client =
                        OwnClients.builder(first).nearCache("near", 10).connect()) {
            IMap<Object, Object> map = client.getMap("map");
            IMap<Object, Object> near = client.getMap("near");
            Notes notes = new Notes();
            map.addEntryListener(notes, "heard", true);
            map.set("point", new Point(1, 2));
            near.set("k", "old");
            near.get("k");
            List<Object> news = new CopyOnWriteArrayList<>();
            client.addLifecycleListener(news::add);
            client.addMembershipListener(new MembershipListener() {
                @Override
                public void memberAdded(Member member) {
                    news.add("added " + member.port());
                }

                @Override
                public void memberRemoved(Member member) {
                    news.add("removed " + member.port());
                }
            });

            first.signal("STOP");
            CompletionStage<Object> write = map.putAsync("sent", 1);
            CompletionStage<Object> read = map.getAsync("point");
            // This one is sent after the two above, and its reply cannot come.
            assertThatThrownBy(() -> map.getAsync("x").toCompletableFuture().get(500, MILLISECONDS))
                    .isInstanceOf(TimeoutException.class);
            first.kill();
            assertThatThrownBy(() -> join(write))
                    .hasCauseInstanceOf(OutcomeUnknownException.class)
                    .hasMessageContaining("Map.put may or may not");
            CompletionStage<Void> unsent = map.setAsync("point", new Point(3, 4));

            try (MemberProcess second = spec.start();
                    FilbertClient fresh = OwnClients.builder(second).connect()) {
                join(read);
                join(unsent);
                assertThat(map.containsKey("sent")).isFalse();
                assertThat(near.get("k")).isNull();
                assertThat(fresh.getMap("map").get("point")).isEqualTo(new Point(3, 4));
                fresh.getMap("map").set("heard", "a");
                notes.expect("ADDED heard null>a");
                soon().untilAsserted(() -> assertThat(news)
                        .containsExactly(
                                LifecycleState.CLIENT_DISCONNECTED,
                                LifecycleState.CLIENT_CONNECTED,
                                LifecycleState.CLIENT_CHANGED_CLUSTER,
                                "removed " + first.port(),
                                "added " + second.port()));
                assertThat(client.getMembers()).hasSize(1).isEqualTo(fresh.getMembers());
                fresh.addLifecycleListener(news::add);
            }
            assertThat(news).contains(LifecycleState.SHUTDOWN);
        }
    }

    @Test
    void everyWaitEnds() {
        try (MemberProcess member = MemberSpec.filbert()
                        .settings("native-memory: {capacity: 16 MB}")
                        .start();
                FilbertClient patient =
                        OwnClients.builder(member).maxCallsInFlight(1).connect();
                FilbertClient hasty = OwnClients.builder(member)
                        .callTimeout(Duration.ofSeconds(2))
                        .connect();
                FilbertClient wary = OwnClients.builder(member)
                        .heartbeatTimeout(Duration.ofSeconds(2))
                        .connect()) {
            IMap<Object, Object> map = patient.getMap("map");
            IMap<Object, Object> waryMap = wary.getMap("map");
            map.set("k", "kept");
            IMap<Object, Object> hastyMap = hasty.getMap("map");
            assertThatThrownBy(() -> map.set("k", new byte[20 << 20])).isInstanceOf(NativeOutOfMemoryException.class);
            assertThat(map.get("k")).isEqualTo("kept");

            member.signal("STOP");
            CompletionStage<Void> unheard = waryMap.setAsync("k", 1);
            CompletionStage<Void> late = hastyMap.setAsync("k", 1);
            assertThatThrownBy(() -> hastyMap.get("k"))
                    .isInstanceOf(UnavailableException.class)
                    .hasMessageContaining("no answer from " + member.address());
            assertThatThrownBy(() -> join(late)).hasCauseInstanceOf(OutcomeUnknownException.class);
            assertThatThrownBy(() -> join(unheard))
                    .hasCauseInstanceOf(OutcomeUnknownException.class)
                    .hasMessageContaining("silent");

            CompletionStage<Object> onlyOne = map.getAsync("k");
            Thread second = new Thread(
                    () -> assertThatThrownBy(() -> map.getAsync("k")).isInstanceOf(IllegalStateException.class));
            second.start();
            soon().until(() -> second.getState() == Thread.State.TIMED_WAITING);
            patient.close();
            assertThatThrownBy(() -> join(onlyOne))
                    .hasCauseInstanceOf(UnavailableException.class)
                    .hasMessageContaining("closed");
            soon().until(() -> !second.isAlive());
            assertThatThrownBy(map::size).isInstanceOf(IllegalStateException.class);

            member.kill();
            soon().untilAsserted(() -> assertThatThrownBy(() -> hastyMap.set("k", 2))
                    .isInstanceOf(UnavailableException.class)
                    .hasMessageContaining("tried " + member.address()));
        }
    }
}
