package io.filbert.e2e;

import com.hazelcast.client.config.RoutingMode;
import io.filbert.e2e.contract.MapContract;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.SharedMembers;

/** The map contract on one member, through a smart client. */
final class SmartClientIT extends MapContract {
    SmartClientIT() {
        super(RoutingMode.ALL_MEMBERS);
    }

    @Override
    public MemberProcess member() {
        return SharedMembers.filbert();
    }
}
