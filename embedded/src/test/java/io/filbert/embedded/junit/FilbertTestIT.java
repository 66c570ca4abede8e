package io.filbert.embedded.junit;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastInstance;
import io.filbert.client.FilbertClient;
import io.filbert.embedded.Filbert;
import io.filbert.embedded.FilbertCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The extension, used as its manual says. */
@FilbertTest(settings = "cluster-name: shop")
final class FilbertTestIT {
    private static final List<Filbert> SEEN = new ArrayList<>();

    @AfterAll
    static void allWereClosed() {
        assertThat(SEEN).isNotEmpty().noneMatch(Filbert::isRunning);
    }

    @Test
    @FilbertTest(members = 3)
    void outlivesAMember(FilbertCluster cluster, FilbertClient client, HazelcastInstance hazelcast) {
        SEEN.addAll(cluster.members());
        IntStream.range(0, 50).forEach(i -> client.getMap("carts").put(i, "walnuts"));
        cluster.member(0).kill();
        assertThat(IntStream.range(0, 50))
                .allMatch(i -> "walnuts".equals(client.getMap("carts").get(i)))
                .allMatch(i -> "walnuts".equals(hazelcast.getMap("carts").get(i)));
    }

    @Nested
    final class ForEachTest {
        @BeforeEach
        void fill(FilbertClient client) {
            assertThat(client.getMap("carts").put("ann", "walnuts")).isNull();
        }

        @RepeatedTest(2)
        void hasItsOwnMember(Filbert member, FilbertClient client) {
            assertThat(SEEN).doesNotContain(member);
            SEEN.add(member);
            assertThat(member.clusterName()).isEqualTo("shop");
            assertThat(client.getMap("carts").get("ann")).isEqualTo("walnuts");
        }
    }

    @Nested
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    final class ForTheClass {
        @BeforeAll
        void fill(Filbert member, FilbertClient client) {
            SEEN.add(member);
            client.getMap("carts").set("bob", "almonds");
        }

        @RepeatedTest(2)
        void sharesTheMember(FilbertClient client) {
            assertThat(client.getMap("carts").get("bob")).isEqualTo("almonds");
        }
    }
}
