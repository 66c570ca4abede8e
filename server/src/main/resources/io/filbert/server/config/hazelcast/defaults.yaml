# Hazelcast 5.7's default values, for the keys that would otherwise get a warning or a refusal. A key that Filbert
# reads belongs here only if its own default is the same. "default" is any block of a structure that
# Filbert serves, and else the block of that name.
# A list adds the values that ask for what Filbert does anyway.
network:
  join:
    auto-detection: {enabled: true}
    tcp-ip: {connection-timeout-seconds: 5}
    multicast: {loopback-mode-enabled: [false, true], loopbackModeEnabled: [false, true]}
    kubernetes: {service-dns-timeout: 5, resolve-not-ready-addresses: true}
  outbound-ports: {ports: 0}
  reuse-address: true
  failure-detector:
    icmp: {enabled: false, timeout-milliseconds: 1000, interval-milliseconds: 1000, max-attempts: 2, ttl: 255,
           parallel-mode: true, fail-fast-on-startup: true}
map:
  default:
    metadata-policy: CREATE_ON_UPDATE
    cache-deserialized-values: INDEX_ONLY
    merge-policy: {batch-size: 100}
native-memory: {allocator-type: POOLED, min-block-size: 16, page-size: 4194304, metadata-space-percentage: 12.5}
persistence: &persistence {parallelism: 1, data-load-timeout-seconds: 900}
hot-restart-persistence: *persistence
serialization: {portable-version: 0, byte-order: BIG_ENDIAN, enable-compression: false, enable-shared-object: true,
                use-native-byte-order: false, check-class-def-errors: true, allow-override-default-serializers: false}
security:
  client-block-unmapped-actions: true
  client-permissions: {on-join-operation: RECEIVE}
config-replacers: {fail-if-value-missing: true}

cache:
  default: {merge-policy: {batch-size: 100}}
queue:
  default: {max-size: 0, backup-count: 1, async-backup-count: 0, empty-queue-ttl: -1, statistics-enabled: true,
            merge-policy: &merge {class-name: PutIfAbsentMergePolicy, batch-size: 100}}
list: &collection
  default: {max-size: 0, backup-count: 1, async-backup-count: 0, statistics-enabled: true, merge-policy: *merge}
set: *collection
multimap:
  default: {backup-count: 1, async-backup-count: 0, value-collection-type: SET, binary: true, statistics-enabled: true,
            merge-policy: *merge}
replicatedmap:
  default: {in-memory-format: OBJECT, async-fillup: true, statistics-enabled: true, merge-policy: *merge}
ringbuffer:
  default: {capacity: 10000, backup-count: 1, async-backup-count: 0, time-to-live-seconds: 0, in-memory-format: BINARY,
            merge-policy: *merge}
topic:
  default: {global-ordering-enabled: false, multi-threading-enabled: false, statistics-enabled: true}
reliable-topic:
  default: {read-batch-size: 10, topic-overload-policy: BLOCK, statistics-enabled: true}
pn-counter:
  default: {replica-count: 2147483647, statistics-enabled: true}
cardinality-estimator:
  default: {backup-count: 1, async-backup-count: 0, merge-policy: {class-name: HyperLogLogMergePolicy, batch-size: 100}}
flake-id-generator:
  default: {prefetch-count: 100, prefetch-validity-millis: 600000, epoch-start: 1514764800000, node-id-offset: 0,
            bits-sequence: 6, bits-node-id: 16, allowed-future-millis: 15000, statistics-enabled: true}
executor-service:
  default: {pool-size: 16, queue-capacity: 0, statistics-enabled: true}
durable-executor-service:
  default: {pool-size: 16, capacity: 100, durability: 1, statistics-enabled: true}
scheduled-executor-service:
  default: {pool-size: 16, capacity: 100, capacity-policy: PER_NODE, durability: 1, statistics-enabled: true,
            merge-policy: *merge}

local-device:
  default-tiered-store-device: {base-dir: tiered-store, capacity: {unit: GIGABYTES, value: 256}, block-size: 4096,
                                read-io-thread-count: 4, write-io-thread-count: 4}
crdt-replication: {replication-period-millis: 1000, max-concurrent-replication-targets: 1}
cp-subsystem:
  session-time-to-live-seconds: 300
  session-heartbeat-interval-seconds: 5
  missing-cp-member-auto-removal-seconds: 14400
  raft-algorithm: {leader-election-timeout-in-millis: 2000, leader-heartbeat-period-in-millis: 5000,
                   max-missed-leader-heartbeat-count: 5, append-request-max-entry-count: 100,
                   commit-index-advance-count-to-snapshot: 10000, uncommitted-entry-count-to-reject-new-appends: 100,
                   append-request-backoff-timeout-in-millis: 100}
metrics: {enabled: true, collection-frequency-seconds: 5, jmx: {enabled: true},
          management-center: {enabled: true, retention-seconds: 5}}
management-center: {scripting-enabled: false, console-enabled: false, data-access-enabled: true}
dynamic-configuration: {persistence-enabled: false, backup-dir: dynamic-configuration-backups, backup-count: 5}
sql: {statement-timeout-millis: 0, catalog-persistence-enabled: false}

properties: {
  hazelcast.aggregation.accumulation.parallel.evaluation: true, hazelcast.async.join.strategy.enabled: true,
  hazelcast.backpressure.backoff.timeout.millis: 60000, hazelcast.backpressure.enabled: false,
  hazelcast.backpressure.max.concurrent.invocations.per.partition: 100, hazelcast.backpressure.syncwindow: 100,
  hazelcast.cache.invalidation.batch.enabled: true, hazelcast.cache.invalidation.batch.size: 100,
  hazelcast.cache.invalidation.batchfrequency.seconds: 10, hazelcast.client.cleanup.period.millis: 10000,
  hazelcast.client.cleanup.timeout.millis: 120000, hazelcast.client.max.no.heartbeat.seconds: 300,
  hazelcast.client.protocol.max.message.bytes: 4096, hazelcast.clientengine.blocking.thread.count: -1,
  hazelcast.clientengine.query.thread.count: -1, hazelcast.clientengine.thread.count: -1,
  hazelcast.cluster.shutdown.timeout.seconds: 900, hazelcast.concurrent.window.ms: 100,
  hazelcast.connect.all.wait.seconds: 120, hazelcast.connection.monitor.interval: 100,
  hazelcast.connection.monitor.max.faults: 3, hazelcast.data.search.dynamic.config.first.enabled: false,
  hazelcast.discovery.enabled: false, hazelcast.discovery.public.address.fallback: false,
  hazelcast.discovery.public.ip.enabled: false, hazelcast.dynamicconfig.ignore.conflicts: false,
  hazelcast.event.queue.capacity: 1000000, hazelcast.event.queue.timeout.millis: 250,
  hazelcast.event.sync.timeout.millis: 5000, hazelcast.event.thread.count: 5,
  hazelcast.expensive.imap.invocation.reporting.threshold: 100, hazelcast.hd.global.index.enabled: true,
  hazelcast.health.monitoring.delay.seconds: 20, hazelcast.health.monitoring.level: SILENT,
  hazelcast.health.monitoring.threshold.cpu.percentage: 70, hazelcast.health.monitoring.threshold.memory.percentage: 70,
  hazelcast.heartbeat.failuredetector.type: deadline, hazelcast.heartbeat.interval.seconds: 5,
  hazelcast.index.copy.behavior: COPY_ON_READ, hazelcast.initial.min.cluster.size: [0, 1],
  hazelcast.initial.wait.seconds: 0, hazelcast.prefer.ipv4.stack: true, hazelcast.socket.client.bind: true,
  hazelcast.partition.migration.stale.read.disabled: [false, true], hazelcast.serialization.keep.noncanonical.null: false,
  hazelcast.internal.map.expiration.cleanup.enabled: true, hazelcast.internal.map.expiration.cleanup.percentage: 10,
  hazelcast.internal.map.expiration.task.period.seconds: 5, hazelcast.internal.map.query.expiration.check.enabled: true,
  hazelcast.invocation.max.retry.count: 250, hazelcast.invocation.retry.pause.millis: 500,
  hazelcast.io.balancer.interval.seconds: 20, hazelcast.io.write.through: true,
  hazelcast.jet.custom.lib.dir: custom-lib, hazelcast.jet.idle.cooperative.max.microseconds: 500,
  hazelcast.jet.idle.cooperative.min.microseconds: 25, hazelcast.jet.idle.noncooperative.max.microseconds: 5000,
  hazelcast.jet.idle.noncooperative.min.microseconds: 25, hazelcast.jet.job.results.max.size: 1000,
  hazelcast.jet.job.results.ttl.seconds: 604800, hazelcast.jet.job.scan.period: 5000, hazelcast.jmx: false,
  hazelcast.jmx.update.interval.seconds: 5, hazelcast.journal.cleanup.threshold: 1.0,
  hazelcast.lock.max.lease.time.seconds: 9223372036854775807, hazelcast.logging.details.enabled: true,
  hazelcast.logging.emoji.enabled: true, hazelcast.logging.shutdown: false, hazelcast.logging.type: jdk,
  hazelcast.ls.per.connection: 1, hazelcast.map.eviction.batch.size: 1, hazelcast.map.eviction.sample.count: 15,
  hazelcast.map.expiry.delay.seconds: 10, hazelcast.map.invalidation.batch.enabled: true,
  hazelcast.map.invalidation.batch.size: 100, hazelcast.map.invalidation.batchfrequency.seconds: 10,
  hazelcast.map.load.chunk.size: 1000, hazelcast.map.replica.scheduled.task.delay.seconds: 10,
  hazelcast.map.write.behind.queue.capacity: 50000, hazelcast.mastership.claim.timeout.seconds: 120,
  hazelcast.max.join.merge.target.seconds: 20, hazelcast.max.join.seconds: 300,
  hazelcast.max.wait.seconds.before.join: 20, hazelcast.mc.executor.thread.count: 2,
  hazelcast.mc.max.visible.slow.operations.count: 10, hazelcast.member.demote.max.wait: 600,
  hazelcast.member.list.publish.interval.seconds: 60, hazelcast.member.naming.moby.enabled: true,
  hazelcast.merge.first.run.delay.seconds: 300, hazelcast.merge.next.run.delay.seconds: 120,
  hazelcast.metrics.datastructures.enabled: true, hazelcast.metrics.user.code.namespaces.enabled: true,
  hazelcast.multicast.socket.set.interface: true, hazelcast.network.stats.refresh.interval.seconds: 3,
  hazelcast.operation.backup.timeout.millis: 5000, hazelcast.operation.call.timeout.millis: 60000,
  hazelcast.operation.fail.on.indeterminate.state: [false, true],
  hazelcast.operation.priority.generic.thread.count: 1,
  hazelcast.operation.response.thread.count: 2,
  hazelcast.partial.member.disconnection.resolution.algorithm.timeout.seconds: 5,
  hazelcast.partial.member.disconnection.resolution.heartbeat.count: 0, hazelcast.partition.backup.sync.interval: 30,
  hazelcast.partition.max.parallel.migrations: 10, hazelcast.partition.max.parallel.replications: 10,
  hazelcast.partition.migration.chunks.enabled: true,
  hazelcast.partition.migration.chunks.max.migrating.data.in.mb: 250,
  hazelcast.partition.migration.fragments.enabled: true, hazelcast.partition.migration.interval: 0,
  hazelcast.partition.migration.timeout: 300, hazelcast.partition.table.send.interval: 15,
  hazelcast.persistence.auto.cluster.state: true, hazelcast.persistence.auto.cluster.state.strategy: NO_MIGRATION,
  hazelcast.phone.home.enabled: true, hazelcast.query.max.local.partition.limit.for.precheck: 3,
  hazelcast.query.disableSkipIndex: false, hazelcast.partitioning.strategy.class: "",
  hazelcast.query.optimizer.type: RULES, hazelcast.query.predicate.parallel.evaluation: false,
  hazelcast.query.result.size.limit: -1, hazelcast.serialization.byteOrder: BIG_ENDIAN,
  hazelcast.serialization.version: 1, hazelcast.shutdownhook.enabled: true,
  hazelcast.slow.operation.detector.enabled: true, hazelcast.slow.operation.detector.log.purge.interval.seconds: 300,
  hazelcast.slow.operation.detector.log.retention.seconds: 3600,
  hazelcast.slow.operation.detector.stacktrace.logging.enabled: false,
  hazelcast.slow.operation.detector.threshold.millis: 10000, hazelcast.socket.buffer.direct: false,
  hazelcast.socket.client.bind.any: true, hazelcast.socket.client.buffer.direct: false,
  hazelcast.socket.client.receive.buffer.size: -1, hazelcast.socket.client.send.buffer.size: -1,
  hazelcast.socket.connect.timeout.seconds: 10, hazelcast.socket.keep.alive: true, hazelcast.socket.keep.count: 8,
  hazelcast.socket.keep.idle: 7200, hazelcast.socket.keep.interval: 75, hazelcast.socket.linger.seconds: -1,
  hazelcast.socket.no.delay: true, hazelcast.socket.receive.buffer.size: 128, hazelcast.socket.send.buffer.size: 128,
  hazelcast.sql.experimental.custom.cyclic.types.enabled: false, hazelcast.sql.tstore.enabled: false,
  hazelcast.tcp.join.previously.joined.member.address.retention.seconds: 14400,
  hazelcast.tiered.store.hybridlog.page.size.in.mb: 1, hazelcast.wait.seconds.before.join: 5,
  hazelcast.wan.consumer.ack.delay.backoff.init: 1, hazelcast.wan.consumer.ack.delay.backoff.max: 100,
  hazelcast.wan.consumer.ack.delay.backoff.multiplier: 1.5, hazelcast.wan.consumer.invocation.threshold: 50000,
  hazelcast.wan.replicate.icache.evictions: false, hazelcast.wan.replicate.imap.evictions: false}
