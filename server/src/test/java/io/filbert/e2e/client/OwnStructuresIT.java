package io.filbert.e2e.client;

import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.SharedMembers;

final class OwnStructuresIT extends OwnStructuresContract {
    @Override
    MemberProcess member() {
        return SharedMembers.filbert();
    }
}
