package io.filbert.e2e.harness;

/** Members that many test classes use, started on first use. Tests keep to maps of their own and destroy them. */
public final class SharedMembers {
    private static MemberProcess filbert;
    private static MemberProcess hazelcast;

    private SharedMembers() {}

    public static synchronized MemberProcess filbert() {
        if (filbert == null) {
            filbert = MemberSpec.filbert()
                    .settings("native-memory: {capacity: 1 GB}")
                    .start();
        }
        return filbert;
    }

    public static synchronized MemberProcess hazelcast() {
        if (hazelcast == null) {
            // Otherwise a near cache hears of a change only after up to 10 s.
            hazelcast = MemberSpec.hazelcast()
                    .settings("properties: {hazelcast.map.invalidation.batch.enabled: false}")
                    .start();
        }
        return hazelcast;
    }
}
