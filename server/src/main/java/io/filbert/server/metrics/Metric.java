package io.filbert.server.metrics;

import java.util.List;

/** Every metric of Filbert's own. The names and labels are public API. */
enum Metric {
    // spotless:off
    REQUESTS(Type.COUNTER, "filbert_requests_total", "operation", "Requests read from clients"),
    REQUEST_ERRORS(Type.COUNTER, "filbert_request_errors_total", "error", "Requests answered with an error, such as unsupported or overload"),
    REQUESTS_PARKED(Type.COUNTER, "filbert_requests_parked_total", "", "Requests that had to wait for memory, the disk, a slow client or another member"),
    REQUEST_DURATION(Type.HISTOGRAM, "filbert_request_duration_seconds", "operation", "A histogram of the time from reading to reply, for 1 in 64 requests that have a key"),
    CONNECTIONS(Type.GAUGE, "filbert_client_connections", "", "Open client connections"),
    WORKERS(Type.GAUGE, "filbert_workers", "", "Threads that serve requests"),
    NETWORK_BUFFERS(Type.GAUGE, "filbert_network_buffer_bytes", "", "Bytes taken from the budget for network buffers"),
    NETWORK_BUFFER_LIMIT(Type.GAUGE, "filbert_network_buffer_limit_bytes", "", "The budget for network buffers"),
    LISTENERS(Type.GAUGE, "filbert_listeners", "", "Listeners that clients have registered on this member"),
    EVENT_BYTES(Type.GAUGE, "filbert_events_queued_bytes", "", "Bytes charged for events that wait for a commit or a client"),
    EVENTS_DROPPED(Type.COUNTER, "filbert_events_dropped_total", "", "Events that a listener or a member did not get for lack of room"),

    MAPS(Type.GAUGE, "filbert_maps", "", "Maps on this member"),
    ENTRIES(Type.GAUGE, "filbert_entries", "", "Entries of all maps, backups included"),
    MAP_ENTRIES(Type.GAUGE, "filbert_map_entries", "map", "Entries on this member, backups included"),
    MAP_OWNED_ENTRIES(Type.GAUGE, "filbert_map_owned_entries", "map", "Entries in the partitions that this member owns"),
    MAP_BYTES(Type.GAUGE, "filbert_map_used_bytes", "map", "Bytes of the map's records and index"),
    MAP_HITS(Type.COUNTER, "filbert_map_hits_total", "map", "Reads that found their key"),
    MAP_MISSES(Type.COUNTER, "filbert_map_misses_total", "map", "Reads that did not find their key"),
    MAP_PUTS(Type.COUNTER, "filbert_map_puts_total", "map", "Entries added or updated"),
    MAP_EXPIRATIONS(Type.COUNTER, "filbert_map_expirations_total", "map", "Entries that expired"),
    MAP_EVICTIONS(Type.COUNTER, "filbert_map_evictions_total", "map cause", "Entries that the member evicted, for maps with a policy"),
    MAP_REMOVES(Type.COUNTER, "filbert_map_removes_total", "map", "Entries removed one by one"),
    STORE_LOADS(Type.COUNTER, "filbert_map_store_loads_total", "map", "Keys that the map's store was asked for. Only a map that has one has these metrics"),
    STORE_WRITES(Type.COUNTER, "filbert_map_store_writes_total", "map", "Values and deletions that the store has taken"),
    STORE_FAILURES(Type.COUNTER, "filbert_map_store_failures_total", "map", "Calls of the store that have failed"),
    QUEUED_WRITES(Type.GAUGE, "filbert_map_write_behind_entries", "map", "Writes that wait for the store, in the partitions that this member owns"),
    QUEUED_BYTES(Type.GAUGE, "filbert_map_write_behind_bytes", "map", "The memory that those take"),
    QUEUED_SECONDS(Type.GAUGE, "filbert_map_write_behind_age_seconds", "map", "How long the oldest of them has waited"),
    OBJECT_ENTRIES(Type.GAUGE, "filbert_object_entries", "type name", "Entries of an object that is no map, such as a queue's items, backups included"),
    OBJECT_OWNED_ENTRIES(Type.GAUGE, "filbert_object_owned_entries", "type name", "Those in the partitions that this member owns"),
    OBJECT_BYTES(Type.GAUGE, "filbert_object_used_bytes", "type name", "Bytes of the object's records and index"),
    CACHE_HITS(Type.COUNTER, "filbert_cache_hits_total", "cache", "Calls that found their key, for caches with statistics"),
    CACHE_MISSES(Type.COUNTER, "filbert_cache_misses_total", "cache", "Calls that did not find their key"),
    CACHE_PUTS(Type.COUNTER, "filbert_cache_puts_total", "cache", "Entries that calls added or updated"),
    CACHE_REMOVES(Type.COUNTER, "filbert_cache_removes_total", "cache", "Entries that calls removed"),
    CACHE_EXPIRATIONS(Type.COUNTER, "filbert_cache_expirations_total", "cache", "Entries that expired"),
    CACHE_EVICTIONS(Type.COUNTER, "filbert_cache_evictions_total", "cache", "Entries that the member evicted"),
    LOCKS(Type.GAUGE, "filbert_locks", "", "Keys that are locked or waited for, backups included"),
    LOCK_WAITERS(Type.GAUGE, "filbert_lock_waiters", "", "Calls of this member's clients that wait for a lock, or for another client"),

    RECORD_BYTES(Type.GAUGE, "filbert_store_record_bytes", "", "Bytes of the slots that hold records"),
    INDEX_BYTES(Type.GAUGE, "filbert_store_index_bytes", "", "Bytes of indexes and page bitmaps"),
    HEAP_CAPACITY(Type.GAUGE, "filbert_heap_capacity_bytes", "heap", "The configured cap on all regions of a heap together"),
    HEAP_RESERVED(Type.GAUGE, "filbert_heap_reserved_bytes", "heap", "Bytes taken from the system, and those set aside for page metadata"),
    HEAP_USED(Type.GAUGE, "filbert_heap_used_bytes", "heap", "Bytes of the pages in use, and those set aside for page metadata"),
    HEAP_FREE(Type.GAUGE, "filbert_heap_free_bytes", "heap", "The heap's capacity less its used bytes"),
    REGION_CAPACITY(Type.GAUGE, "filbert_memory_capacity_bytes", Metric.REGION, "The most that the region can hold"),
    REGION_RESERVED(Type.GAUGE, "filbert_memory_reserved_bytes", Metric.REGION, "Bytes of the blocks taken from the system"),
    REGION_USED(Type.GAUGE, "filbert_memory_used_bytes", Metric.REGION, "Bytes of the pages in use"),
    REGION_FREE(Type.GAUGE, "filbert_memory_free_bytes", Metric.REGION, "The region's capacity less its pages in use"),
    OVERFLOWS(Type.COUNTER, "filbert_memory_overflows_total", Metric.REGION, "Pages taken elsewhere because this region was full"),
    ACCESSES(Type.COUNTER, "filbert_memory_accesses_total", "kind region node locality", "Records read or written, from the region's own socket or another"),

    TIER_CAPACITY(Type.GAUGE, "filbert_tier_capacity_bytes", "tier", "The capacity of a tier: dram, pmem or disk. Only a member with several has these metrics"),
    TIER_USED(Type.GAUGE, "filbert_tier_used_bytes", "tier", "Bytes of the entries in the tier"),
    TIER_HITS(Type.COUNTER, "filbert_tier_hits_total", "tier", "Reads that the tier served"),
    TIER_PROMOTIONS(Type.COUNTER, "filbert_tier_promotions_total", "tier", "Entries moved from the tier to a faster one"),
    TIER_DEMOTIONS(Type.COUNTER, "filbert_tier_demotions_total", "tier", "Entries moved from the tier to a slower one"),
    TIER_WRITTEN(Type.COUNTER, "filbert_tier_written_bytes_total", "tier", "Bytes written to the tier, by clients, moves and compaction"),
    DISK_ENTRIES(Type.GAUGE, "filbert_disk_entries", "", "Entries on the disk tier. Only a member that has one has these metrics"),
    DISK_PAGE_READS(Type.COUNTER, "filbert_disk_page_reads_total", "", "Pages of 4 KiB read, other than for cleaning"),
    DISK_RAW(Type.COUNTER, "filbert_disk_uncompressed_bytes_total", "", "Bytes of the entries that went to the disk, before compression"),
    DISK_CLEANED(Type.COUNTER, "filbert_disk_cleaning_bytes_total", "", "The part of the bytes written to the disk that cleaning wrote"),
    DISK_ERRORS(Type.COUNTER, "filbert_disk_errors_total", "", "Reads and writes that failed, and bad checksums"),
    DISK_REPAIRED(Type.COUNTER, "filbert_disk_repaired_entries_total", "", "Unreadable entries that were replaced from another member"),
    DISK_LOST(Type.COUNTER, "filbert_disk_lost_entries_total", "", "Unreadable entries that no other member had, each counted once"),
    SYNC_DURATION(Type.HISTOGRAM, "filbert_persistence_sync_duration_seconds", "", "The time that each sync of the log took"),
    LOG_BYTES(Type.GAUGE, "filbert_persistence_log_bytes", "", "Bytes of the files in the persistence directory"),
    LOG_LIVE_BYTES(Type.GAUGE, "filbert_persistence_live_bytes", "", "About the bytes that a fresh copy of the stored data would take there"),
    LOG_DISK_FULL(Type.GAUGE, "filbert_persistence_disk_full", "", "1 while writes that add data are refused for lack of disk space, else 0"),
    COMPACTIONS(Type.COUNTER, "filbert_persistence_compactions_total", "", "Partitions that compaction has copied"),
    COMPACTED_BYTES(Type.COUNTER, "filbert_persistence_compacted_bytes_total", "", "Bytes that compaction has written"),
    RECOVERING(Type.GAUGE, "filbert_persistence_recovering", "", "1 while the member reads its log at start-up, else 0"),

    MEMBERS(Type.GAUGE, "filbert_cluster_members", "", "Members of the cluster"),
    CLUSTER_SAFE(Type.GAUGE, "filbert_cluster_safe", "", "1 while all backups are in step and nothing is to move, else 0"),
    WIRE_LEVEL(Type.GAUGE, "filbert_cluster_wire_level", "", "The wire level in force"),
    LOWEST_WIRE_LEVEL(Type.GAUGE, "filbert_release_lowest_wire_level", "version", "The lowest wire level that this member's release speaks"),
    HIGHEST_WIRE_LEVEL(Type.GAUGE, "filbert_release_highest_wire_level", "version", "The highest wire level that this member's release speaks"),
    OWNED_PARTITIONS(Type.GAUGE, "filbert_cluster_owned_partitions", "", "Partitions that this member owns"),
    BACKUP_PARTITIONS(Type.GAUGE, "filbert_cluster_backup_partitions", "", "Partitions of which this member keeps a backup"),
    MIGRATION_QUEUE(Type.GAUGE, "filbert_cluster_migration_queue", "", "Partitions of the whole cluster that are moving or still to move"),
    MIGRATIONS(Type.COUNTER, "filbert_cluster_migrations_total", "", "Migrations of the whole cluster that this member saw succeed"),
    PARTITIONS_LOST(Type.COUNTER, "filbert_cluster_partitions_lost_total", "", "Partitions in which some map lost its entries"),
    COPY_SENT_BYTES(Type.COUNTER, "filbert_cluster_copy_sent_bytes_total", "", "Bytes sent to copy or compare partitions"),
    COPY_RECEIVED_BYTES(Type.COUNTER, "filbert_cluster_copy_received_bytes_total", "", "Bytes received to copy or compare partitions"),
    REPLICATION_LAG_BYTES(Type.GAUGE, "filbert_cluster_replication_lag_bytes", "", "Bytes sent to other members' replicas and not yet acknowledged"),
    REPLICATION_LAG_SECONDS(Type.GAUGE, "filbert_cluster_replication_lag_seconds", "", "The longest that a backup has now kept this member waiting");
    // spotless:on

    private static final String REGION = "heap kind region node";

    enum Type {
        COUNTER,
        GAUGE,
        HISTOGRAM
    }

    final Type type;
    final String exportedName;
    final String help;
    private final String labelNames;

    Metric(Type type, String exportedName, String labelNames, String help) {
        this.type = type;
        this.exportedName = exportedName;
        this.labelNames = labelNames;
        this.help = help;
    }

    List<String> labelNames() {
        return labelNames.isEmpty() ? List.of() : List.of(labelNames.split(" ", -1));
    }
}
