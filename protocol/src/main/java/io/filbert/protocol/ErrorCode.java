package io.filbert.protocol;

/** The errors that a member sends. Clients retry none of them, unless its comment says so. */
public enum ErrorCode {
    /** Stands for the class that its {@link RequestException} names. */
    UNDEFINED(0, "java.lang.RuntimeException"),
    CACHE_NOT_EXISTS(6, "com.hazelcast.cache.CacheNotExistsException"),
    CLASS_CAST(10, "java.lang.ClassCastException"),
    OBJECT_DESTROYED(14, "com.hazelcast.spi.exception.DistributedObjectDestroyedException"),
    GENERAL(18, "com.hazelcast.core.HazelcastException"),
    OVERLOAD(20, "com.hazelcast.core.HazelcastOverloadException"),
    SERIALIZATION(21, "com.hazelcast.nio.serialization.HazelcastSerializationException"),
    ILLEGAL_ARGUMENT(23, "java.lang.IllegalArgumentException"),
    ILLEGAL_MONITOR_STATE(26, "java.lang.IllegalMonitorStateException"),
    ILLEGAL_STATE(27, "java.lang.IllegalStateException"),
    INDEX_OUT_OF_BOUNDS(29, "java.lang.IndexOutOfBoundsException"),
    INVALID_CONFIGURATION(32, "com.hazelcast.config.InvalidConfigurationException"),
    QUERY(40, "com.hazelcast.query.QueryException"),
    RESULT_TOO_LARGE(41, "com.hazelcast.map.QueryResultSizeExceededException"),
    SPLIT_BRAIN_PROTECTION(42, "com.hazelcast.splitbrainprotection.SplitBrainProtectionException"),
    REACHED_MAX_SIZE(43, "com.hazelcast.map.ReachedMaxSizeException"),
    STALE_SEQUENCE(51, "com.hazelcast.ringbuffer.StaleSequenceException"),
    /** The outcome is unknown. Clients send only reads again. */
    TARGET_DISCONNECTED(52, "com.hazelcast.spi.exception.TargetDisconnectedException"),
    UNSUPPORTED(61, "java.lang.UnsupportedOperationException"),
    ACCESS_CONTROL(64, "java.security.AccessControlException"),
    NATIVE_OUT_OF_MEMORY(74, "com.hazelcast.memory.NativeOutOfMemoryError"),
    /** Clients of a PN counter try the other members first. */
    CONSISTENCY_LOST(84, "com.hazelcast.core.ConsistencyLostException"),
    /** Clients make a new session, and send a call again unless they had held something. */
    SESSION_EXPIRED(85, "com.hazelcast.cp.internal.session.SessionExpiredException"),
    WAIT_CANCELLED(86, "com.hazelcast.cp.internal.datastructures.exception.WaitKeyCancelledException");

    final int code;
    final String className;

    ErrorCode(int code, String className) {
        this.code = code;
        this.className = className;
    }
}
