package io.filbert.e2e.cluster;

import com.hazelcast.client.config.RoutingMode;
import io.filbert.e2e.contract.LanguagesContract;
import io.filbert.e2e.contract.MapContract;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** What holds for one member holds for three. */
@EndToEnd
@Tag("all")
@Tag("long")
final class ThreeMembersIT {
    private Cluster cluster;

    @BeforeAll
    void start() {
        cluster = Cluster.of(3, "");
        cluster.startAll();
    }

    @AfterAll
    void stop() {
        cluster.close();
    }

    @Nested
    final class Smart extends MapContract implements LanguagesContract {
        Smart() {
            super(RoutingMode.ALL_MEMBERS);
        }

        @Override
        public MemberProcess member() {
            return cluster.member(0);
        }
    }

    @Nested
    final class SingleConnection extends MapContract {
        SingleConnection() {
            super(RoutingMode.SINGLE_MEMBER);
        }

        @Override
        public MemberProcess member() {
            return cluster.member(1);
        }
    }
}
