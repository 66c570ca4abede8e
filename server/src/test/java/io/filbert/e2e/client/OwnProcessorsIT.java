package io.filbert.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.client.FilbertClient;
import io.filbert.client.IMap;
import io.filbert.client.query.Predicates;
import io.filbert.client.serialization.SerializationException;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.SharedMembers;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Filbert's client calls an entry processor whose class it does not have. */
@EndToEnd
final class OwnProcessorsIT {
    private static FilbertClient connect(MemberProcess member) {
        return OwnClients.builder(member)
                .allowJavaSerialization(Append.class.getName())
                .nearCache("own-processors", 100)
                .connect();
    }

    @Test
    void eachCallReturnsItsResultsAndIsSeenPastTheNearCache() throws Exception {
        try (FilbertClient client = connect(Append.member())) {
            IMap<Integer, String> map = client.getMap("own-processors");
            Set<Integer> keys = Set.of(1, 2, 3);
            map.putAll(Map.of(1, "a", 2, "b"));
            assertThat(map.get(1)).isEqualTo("a");

            assertThat(map.<String>executeOnKey(1, new Append("1"))).isEqualTo("a");
            assertThat(map.get(1)).isEqualTo("a1");
            assertThat(OwnClients.join(map.<String>submitToKey(1, new Append("2"))))
                    .isEqualTo("a1");
            assertThat(map.getAll(keys)).isEqualTo(Map.of(1, "a12", 2, "b"));
            assertThat(map.executeOnKeys(Set.of(2, 3), new Append("3"))).isEqualTo(Map.of(2, "b"));
            assertThat(map.getAll(keys)).isEqualTo(Map.of(1, "a12", 2, "b3", 3, "3"));
            assertThat(OwnClients.join(map.submitToKeys(Set.of(3), new Append("4"))))
                    .isEqualTo(Map.of(3, "3"));
            assertThat(map.executeOnKeys(Set.of(), new Append("never"))).isEmpty();
            assertThat(map.executeOnEntries(new Append("5"), Predicates.like("this", "b%")))
                    .isEqualTo(Map.of(2, "b3"));
            assertThat(map.getAll(keys)).isEqualTo(Map.of(1, "a12", 2, "b35", 3, "34"));
            assertThat(map.executeOnEntries(new Append("6"))).isEqualTo(Map.of(1, "a12", 2, "b35", 3, "34"));
            assertThat(map.getAll(keys)).isEqualTo(Map.of(1, "a126", 2, "b356", 3, "346"));
        }
    }

    @Test
    void aMemberWithoutTheClassNamesIt() {
        try (FilbertClient client = connect(SharedMembers.filbert())) {
            IMap<Integer, String> map = client.getMap("own-processors");
            assertThatThrownBy(() -> map.executeOnKey(1, new Append("x")))
                    .isInstanceOf(SerializationException.class)
                    .hasMessageContaining(Append.class.getName());
            map.destroy();
        }
    }
}
