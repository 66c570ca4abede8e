package io.filbert.e2e;

import com.hazelcast.client.config.RoutingMode;
import io.filbert.e2e.contract.MapContract;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.SharedMembers;
import org.junit.jupiter.api.Tag;

/** The map contract on one member, through a single-connection client. */
@Tag("long")
final class SingleConnectionClientIT extends MapContract {
    SingleConnectionClientIT() {
        super(RoutingMode.SINGLE_MEMBER);
    }

    @Override
    public MemberProcess member() {
        return SharedMembers.filbert();
    }
}
