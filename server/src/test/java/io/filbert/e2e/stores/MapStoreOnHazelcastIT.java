package io.filbert.e2e.stores;

import io.filbert.e2e.harness.MemberSpec;
import org.junit.jupiter.api.Tag;

@Tag("all")
@Tag("long")
final class MapStoreOnHazelcastIT extends MapStoreContract {

    @Override
    protected MemberSpec product() {
        return MemberSpec.hazelcast();
    }
}
