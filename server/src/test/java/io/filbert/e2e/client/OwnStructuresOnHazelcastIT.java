package io.filbert.e2e.client;

import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.SharedMembers;
import org.junit.jupiter.api.Tag;

@Tag("all")
final class OwnStructuresOnHazelcastIT extends OwnStructuresContract {
    @Override
    MemberProcess member() {
        return SharedMembers.hazelcast();
    }
}
