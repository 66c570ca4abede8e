package io.filbert.e2e.cp;

import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.harness.OlderHazelcast;
import org.junit.jupiter.api.Tag;

/** Confirms the contract on a real Hazelcast member, which alone serves the structures in its unsafe mode. */
@Tag("long")
final class CpOnHazelcastIT extends CpContract {
    @Override
    MemberSpec product() {
        return MemberSpec.hazelcast(OlderHazelcast.jar());
    }
}
