package io.filbert.e2e.cache;

import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.util.List;
import javax.cache.Cache;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;

/** Confirms the contract on a real Hazelcast member. */
@Tag("all")
@Tag("long")
final class CacheOnHazelcastIT extends CacheContract {
    private MemberProcess member;

    @AfterAll
    void stop() {
        member.close();
    }

    @Override
    MemberProcess member() {
        if (member == null) {
            member = MemberSpec.hazelcast()
                    .settings(
                            "properties: {hazelcast.cache.invalidation.batch.enabled: false, hazelcast.internal.cache.expiration.task.period.seconds: 1}")
                    .userLibraries(List.of("io.filbert.", "javax.cache."), List.of(Cache.class), CacheEvents.class)
                    .start();
        }
        return member;
    }
}
