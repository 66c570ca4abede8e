filbert:
  cluster-name: café
  network:
    port: {port: 5801, auto-increment: true, port-count: 10}
    interfaces: {enabled: true, interfaces: [127.0.0.1]}
    public-address: grid-1.example.com:15801
    join:
      multicast:
        enabled: false
      tcp-ip:
        enabled: true
        member-list:
          - 127.0.0.1
          - "[::1]:5802"
  workers:
    count: 2
    affinity: numa
  native-memory:
    capacity: 1.5 GiB
    index-capacity: {unit: MEGABYTES, value: 64}
    persistent-memory:
      enabled: true
      mode: MOUNTED
      directories:
        - {directory: /mnt/pmem0, numa-node: 0}
        - {directory: /mnt/pmem1, numa-node: 1, capacity: 150 MB}
  map:
    default:
      in-memory-format: NATIVE
      backup-count: 2
    "cache.*":
      backup-count: 0
      async-backup-count: 1
      statistics-enabled: false
      split-brain-protection-ref: majority
      merge-policy:
        class-name: com.hazelcast.spi.merge.PassThroughMergePolicy
  split-brain-protection:
    majority: {enabled: true, minimum-cluster-size: 3, protect-on: WRITE}
  partition-group: {enabled: true, group-type: ZONE_AWARE}
  member-attributes:
    hazelcast.partition.group.zone: {value: east}
  properties:
    hazelcast.partition.count: 1999
    hazelcast.max.no.heartbeat.seconds: 4
    hazelcast.graceful.shutdown.max.wait: 30
    hazelcast.shutdownhook.policy: TERMINATE
