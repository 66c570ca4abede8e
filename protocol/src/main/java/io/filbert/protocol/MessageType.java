package io.filbert.protocol;

import static java.util.Map.entry;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The requests that Filbert knows by name, whether or not it serves them. An id is service, method, 0: a byte each. */
public enum MessageType {
    CLIENT_AUTHENTICATION(0x000100),
    CLIENT_AUTHENTICATION_CUSTOM(0x000200),
    CLIENT_ADD_CLUSTER_VIEW_LISTENER(0x000300),
    CLIENT_CREATE_PROXY(0x000400),
    CLIENT_DESTROY_PROXY(0x000500),
    CLIENT_ADD_PARTITION_LOST_LISTENER(0x000600),
    CLIENT_REMOVE_PARTITION_LOST_LISTENER(0x000700),
    CLIENT_GET_DISTRIBUTED_OBJECTS(0x000800),
    CLIENT_ADD_DISTRIBUTED_OBJECT_LISTENER(0x000900),
    CLIENT_REMOVE_DISTRIBUTED_OBJECT_LISTENER(0x000a00),
    CLIENT_PING(0x000b00),
    CLIENT_STATISTICS(0x000c00),
    CLIENT_DEPLOY_CLASSES(0x000d00),
    CLIENT_CREATE_PROXIES(0x000e00),
    CLIENT_LOCAL_BACKUP_LISTENER(0x000f00),
    CLIENT_TRIGGER_PARTITION_ASSIGNMENT(0x001000),
    CLIENT_ADD_MIGRATION_LISTENER(0x001100),
    CLIENT_REMOVE_MIGRATION_LISTENER(0x001200),
    CLIENT_SEND_SCHEMA(0x001300),
    CLIENT_FETCH_SCHEMA(0x001400),
    CLIENT_SEND_ALL_SCHEMAS(0x001500),

    MAP_PUT(0x010100),
    MAP_GET(0x010200),
    MAP_REMOVE(0x010300),
    MAP_REPLACE(0x010400),
    MAP_REPLACE_IF_SAME(0x010500),
    MAP_CONTAINS_KEY(0x010600),
    MAP_CONTAINS_VALUE(0x010700),
    MAP_REMOVE_IF_SAME(0x010800),
    MAP_DELETE(0x010900),
    MAP_FLUSH(0x010a00),
    MAP_TRY_REMOVE(0x010b00),
    MAP_TRY_PUT(0x010c00),
    MAP_PUT_TRANSIENT(0x010d00),
    MAP_PUT_IF_ABSENT(0x010e00),
    MAP_SET(0x010f00),
    MAP_LOCK(0x011000),
    MAP_TRY_LOCK(0x011100),
    MAP_IS_LOCKED(0x011200),
    MAP_UNLOCK(0x011300),
    MAP_ADD_INTERCEPTOR(0x011400),
    MAP_REMOVE_INTERCEPTOR(0x011500),
    MAP_ADD_ENTRY_LISTENER_TO_KEY_WITH_PREDICATE(0x011600),
    MAP_ADD_ENTRY_LISTENER_WITH_PREDICATE(0x011700),
    MAP_ADD_ENTRY_LISTENER_TO_KEY(0x011800),
    MAP_ADD_ENTRY_LISTENER(0x011900),
    MAP_REMOVE_ENTRY_LISTENER(0x011a00),
    MAP_ADD_PARTITION_LOST_LISTENER(0x011b00),
    MAP_REMOVE_PARTITION_LOST_LISTENER(0x011c00),
    MAP_GET_ENTRY_VIEW(0x011d00),
    MAP_EVICT(0x011e00),
    MAP_EVICT_ALL(0x011f00),
    MAP_LOAD_ALL(0x012000),
    MAP_LOAD_GIVEN_KEYS(0x012100),
    MAP_KEY_SET(0x012200),
    MAP_GET_ALL(0x012300),
    MAP_VALUES(0x012400),
    MAP_ENTRY_SET(0x012500),
    MAP_KEY_SET_WITH_PREDICATE(0x012600),
    MAP_VALUES_WITH_PREDICATE(0x012700),
    MAP_ENTRIES_WITH_PREDICATE(0x012800),
    MAP_ADD_INDEX(0x012900),
    MAP_SIZE(0x012a00),
    MAP_IS_EMPTY(0x012b00),
    MAP_PUT_ALL(0x012c00),
    MAP_CLEAR(0x012d00),
    MAP_EXECUTE_ON_KEY(0x012e00),
    MAP_SUBMIT_TO_KEY(0x012f00),
    MAP_EXECUTE_ON_ALL_KEYS(0x013000),
    MAP_EXECUTE_WITH_PREDICATE(0x013100),
    MAP_EXECUTE_ON_KEYS(0x013200),
    MAP_FORCE_UNLOCK(0x013300),
    MAP_KEY_SET_WITH_PAGING_PREDICATE(0x013400),
    MAP_VALUES_WITH_PAGING_PREDICATE(0x013500),
    MAP_ENTRIES_WITH_PAGING_PREDICATE(0x013600),
    MAP_FETCH_KEYS(0x013700),
    MAP_FETCH_ENTRIES(0x013800),
    MAP_AGGREGATE(0x013900),
    MAP_AGGREGATE_WITH_PREDICATE(0x013a00),
    MAP_PROJECT(0x013b00),
    MAP_PROJECT_WITH_PREDICATE(0x013c00),
    MAP_FETCH_NEAR_CACHE_INVALIDATION_METADATA(0x013d00),
    MAP_REMOVE_ALL(0x013e00),
    MAP_ADD_NEAR_CACHE_INVALIDATION_LISTENER(0x013f00),
    MAP_FETCH_WITH_QUERY(0x014000),
    MAP_EVENT_JOURNAL_SUBSCRIBE(0x014100),
    MAP_EVENT_JOURNAL_READ(0x014200),
    MAP_SET_TTL(0x014300),
    MAP_PUT_WITH_MAX_IDLE(0x014400),
    MAP_PUT_TRANSIENT_WITH_MAX_IDLE(0x014500),
    MAP_PUT_IF_ABSENT_WITH_MAX_IDLE(0x014600),
    MAP_SET_WITH_MAX_IDLE(0x014700),
    MAP_REPLACE_ALL(0x014800),
    MAP_PUT_ALL_WITH_METADATA(0x014900),

    QUEUE_OFFER(0x030100),
    QUEUE_PUT(0x030200),
    QUEUE_SIZE(0x030300),
    QUEUE_REMOVE(0x030400),
    QUEUE_POLL(0x030500),
    QUEUE_TAKE(0x030600),
    QUEUE_PEEK(0x030700),
    QUEUE_ITERATOR(0x030800),
    QUEUE_DRAIN_TO(0x030900),
    QUEUE_DRAIN_TO_MAX_SIZE(0x030a00),
    QUEUE_CONTAINS(0x030b00),
    QUEUE_CONTAINS_ALL(0x030c00),
    QUEUE_COMPARE_AND_REMOVE_ALL(0x030d00),
    QUEUE_COMPARE_AND_RETAIN_ALL(0x030e00),
    QUEUE_CLEAR(0x030f00),
    QUEUE_ADD_ALL(0x031000),
    QUEUE_ADD_LISTENER(0x031100),
    QUEUE_REMOVE_LISTENER(0x031200),
    QUEUE_REMAINING_CAPACITY(0x031300),
    QUEUE_IS_EMPTY(0x031400),

    TOPIC_PUBLISH(0x040100),
    TOPIC_ADD_MESSAGE_LISTENER(0x040200),
    TOPIC_REMOVE_MESSAGE_LISTENER(0x040300),
    TOPIC_PUBLISH_ALL(0x040400),

    REPLICATED_MAP_PUT(0x0d0100),
    REPLICATED_MAP_SIZE(0x0d0200),
    REPLICATED_MAP_IS_EMPTY(0x0d0300),
    REPLICATED_MAP_CONTAINS_KEY(0x0d0400),
    REPLICATED_MAP_CONTAINS_VALUE(0x0d0500),
    REPLICATED_MAP_GET(0x0d0600),
    REPLICATED_MAP_REMOVE(0x0d0700),
    REPLICATED_MAP_PUT_ALL(0x0d0800),
    REPLICATED_MAP_CLEAR(0x0d0900),
    REPLICATED_MAP_ADD_ENTRY_LISTENER_TO_KEY_WITH_PREDICATE(0x0d0a00),
    REPLICATED_MAP_ADD_ENTRY_LISTENER_WITH_PREDICATE(0x0d0b00),
    REPLICATED_MAP_ADD_ENTRY_LISTENER_TO_KEY(0x0d0c00),
    REPLICATED_MAP_ADD_ENTRY_LISTENER(0x0d0d00),
    REPLICATED_MAP_REMOVE_ENTRY_LISTENER(0x0d0e00),
    REPLICATED_MAP_KEY_SET(0x0d0f00),
    REPLICATED_MAP_VALUES(0x0d1000),
    REPLICATED_MAP_ENTRY_SET(0x0d1100),
    REPLICATED_MAP_ADD_NEAR_CACHE_ENTRY_LISTENER(0x0d1200),

    FENCED_LOCK_LOCK(0x070100),
    FENCED_LOCK_TRY_LOCK(0x070200),
    FENCED_LOCK_UNLOCK(0x070300),
    FENCED_LOCK_GET_LOCK_OWNERSHIP(0x070400),

    ATOMIC_LONG_APPLY(0x090100),
    ATOMIC_LONG_ALTER(0x090200),
    ATOMIC_LONG_ADD_AND_GET(0x090300),
    ATOMIC_LONG_COMPARE_AND_SET(0x090400),
    ATOMIC_LONG_GET(0x090500),
    ATOMIC_LONG_GET_AND_ADD(0x090600),
    ATOMIC_LONG_GET_AND_SET(0x090700),

    ATOMIC_REF_APPLY(0x0a0100),
    ATOMIC_REF_COMPARE_AND_SET(0x0a0200),
    ATOMIC_REF_CONTAINS(0x0a0300),
    ATOMIC_REF_GET(0x0a0400),
    ATOMIC_REF_SET(0x0a0500),

    COUNT_DOWN_LATCH_TRY_SET_COUNT(0x0b0100),
    COUNT_DOWN_LATCH_AWAIT(0x0b0200),
    COUNT_DOWN_LATCH_COUNT_DOWN(0x0b0300),
    COUNT_DOWN_LATCH_GET_COUNT(0x0b0400),
    COUNT_DOWN_LATCH_GET_ROUND(0x0b0500),

    SEMAPHORE_INIT(0x0c0100),
    SEMAPHORE_ACQUIRE(0x0c0200),
    SEMAPHORE_RELEASE(0x0c0300),
    SEMAPHORE_DRAIN(0x0c0400),
    SEMAPHORE_CHANGE(0x0c0500),
    SEMAPHORE_AVAILABLE_PERMITS(0x0c0600),
    SEMAPHORE_GET_SEMAPHORE_TYPE(0x0c0700),

    FLAKE_ID_GENERATOR_NEW_ID_BATCH(0x1c0100),

    PN_COUNTER_GET(0x1d0100),
    PN_COUNTER_ADD(0x1d0200),
    PN_COUNTER_GET_CONFIGURED_REPLICA_COUNT(0x1d0300),

    CP_GROUP_CREATE_CP_GROUP(0x1e0100),
    CP_GROUP_DESTROY_CP_OBJECT(0x1e0200),

    CP_SESSION_CREATE_SESSION(0x1f0100),
    CP_SESSION_CLOSE_SESSION(0x1f0200),
    CP_SESSION_HEARTBEAT_SESSION(0x1f0300),
    CP_SESSION_GENERATE_THREAD_ID(0x1f0400),

    TRANSACTION_COMMIT(0x150100),
    TRANSACTION_CREATE(0x150200),
    TRANSACTION_ROLLBACK(0x150300),

    RINGBUFFER_SIZE(0x170100),
    RINGBUFFER_TAIL_SEQUENCE(0x170200),
    RINGBUFFER_HEAD_SEQUENCE(0x170300),
    RINGBUFFER_CAPACITY(0x170400),
    RINGBUFFER_REMAINING_CAPACITY(0x170500),
    RINGBUFFER_ADD(0x170600),
    RINGBUFFER_READ_ONE(0x170700),
    RINGBUFFER_ADD_ALL(0x170800),
    RINGBUFFER_READ_MANY(0x170900),

    DYNAMIC_CONFIG_ADD_QUEUE_CONFIG(0x1b0b00),
    DYNAMIC_CONFIG_ADD_MAP_CONFIG(0x1b0c00),
    DYNAMIC_CONFIG_ADD_FLAKE_ID_GENERATOR_CONFIG(0x1b0f00),
    DYNAMIC_CONFIG_ADD_PN_COUNTER_CONFIG(0x1b1000),
    DYNAMIC_CONFIG_ADD_RELIABLE_TOPIC_CONFIG(0x1b0d00),
    DYNAMIC_CONFIG_ADD_RINGBUFFER_CONFIG(0x1b0200),
    DYNAMIC_CONFIG_ADD_REPLICATED_MAP_CONFIG(0x1b0600),

    // Filbert's own, for filbert backup and filbert restore.
    BACKUP_READ(0xf10100),
    BACKUP_CUT(0xf10200),
    BACKUP_CATALOG(0xf10300),
    RESTORE_DESCRIBE(0xf11000),
    RESTORE_COUNT(0xf11100),
    RESTORE_SETTINGS(0xf11200),
    RESTORE_WRITE(0xf11300),

    // Filbert's own, for filbert import: writes that both compare and set lifetimes, and never wait for a lock.
    IMPORT_ADD(0xf20100),
    IMPORT_REPLACE(0xf20200),
    IMPORT_REMOVE(0xf20300),

    // Filbert's own: what members ask of a partition's owner. Clients cannot send these.
    PARTITION_SIZE(0xf00100),
    PARTITION_CLEAR(0xf00200),
    PARTITION_DESTROY(0xf00300),
    PARTITION_SCAN(0xf00400),
    PARTITION_CONTAINS_VALUE(0xf00500),
    PARTITION_ANNOUNCE(0xf02000),
    PARTITION_NEAR_CACHE_METADATA(0xf02400),
    PARTITION_EVICT_ALL(0xf00700),
    PARTITION_QUERY(0xf05000),
    PARTITION_TASK(0xf05100),
    PARTITION_ADD_INDEX(0xf05200),
    PARTITION_PROCESS(0xf05300),

    PARTITION_AWAIT(0xf03000),
    PARTITION_CLIENTS(0xf03100),
    PARTITION_BACKUP(0xf06000),

    UNKNOWN(0xffff00);

    private static final int PARTITION_SERVICE = 0xf0;
    private static final MessageType[][] BY_SERVICE_AND_METHOD = new MessageType[256][0];

    /** Those of several words. */
    private static final List<String> LONG_SERVICE_NAMES = List.of(
            "ATOMIC_LONG",
            "ATOMIC_REF",
            "COUNT_DOWN_LATCH",
            "CP_GROUP",
            "CP_SESSION",
            "DYNAMIC_CONFIG",
            "FENCED_LOCK",
            "FLAKE_ID_GENERATOR",
            "MULTI_MAP",
            "PN_COUNTER",
            "REPLICATED_MAP");

    private static final Map<Integer, String> OTHER_SERVICES = Map.ofEntries(
            entry(0x02, "MultiMap"),
            entry(0x05, "IList"),
            entry(0x06, "ISet"),
            entry(0x08, "IExecutorService"),
            entry(0x0d, "ReplicatedMap"),
            entry(0x0e, "TransactionalMap"),
            entry(0x0f, "TransactionalMultiMap"),
            entry(0x10, "TransactionalSet"),
            entry(0x11, "TransactionalList"),
            entry(0x12, "TransactionalQueue"),
            entry(0x13, "ICache"),
            entry(0x14, "XA transactions"),
            entry(0x16, "continuous query caches"),
            entry(0x1b, "dynamic configuration"),
            entry(0x20, "Management Center"),
            entry(0x21, "SQL"),
            entry(0x22, "the management of CP"),
            entry(0x23, "CPMap"),
            entry(0xfe, "Jet"));

    static {
        for (MessageType type : values()) {
            if (BY_SERVICE_AND_METHOD[type.id >>> 16].length == 0) {
                BY_SERVICE_AND_METHOD[type.id >>> 16] = new MessageType[256];
            }
            BY_SERVICE_AND_METHOD[type.id >>> 16][(type.id >>> 8) & 0xff] = type;
        }
    }

    private final int id;

    MessageType(int id) {
        this.id = id;
    }

    public static MessageType of(int id) {
        MessageType[] methods = BY_SERVICE_AND_METHOD[(id >>> 16) & 0xff];
        MessageType type = methods.length == 0 ? null : methods[(id >>> 8) & 0xff];
        return type != null && type.id == id ? type : UNKNOWN;
    }

    /** Names a request for an error message, as well as that is possible. */
    public static String describe(int id) {
        MessageType type = of(id);
        if (type != UNKNOWN && !type.isInternal()) {
            return type.label();
        }
        String service = OTHER_SERVICES.get(id >>> 16);
        String number = String.format(Locale.ROOT, "message type 0x%06x", id);
        return service == null ? number : service + " (" + number + ")";
    }

    public int id() {
        return id;
    }

    public boolean isInternal() {
        return id >>> 16 == PARTITION_SERVICE;
    }

    /** Whether Hazelcast's protocol has it too. */
    public boolean isStandard() {
        return id >>> 16 < PARTITION_SERVICE;
    }

    /** The name as the protocol spells it, such as {@code Map.putIfAbsent}. */
    public String label() {
        String name = name();
        int end = LONG_SERVICE_NAMES.stream()
                .filter(service -> name.startsWith(service + "_"))
                .mapToInt(String::length)
                .findAny()
                .orElse(name.indexOf('_'));
        if (end < 0) {
            return camelCase(name);
        }
        String method = camelCase(name.substring(end + 1));
        return camelCase(name.substring(0, end)) + "." + Character.toLowerCase(method.charAt(0)) + method.substring(1);
    }

    private static String camelCase(String words) {
        return Arrays.stream(words.split("_", -1))
                .map(word -> word.matches("CP|PN")
                        ? word
                        : word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining());
    }
}
