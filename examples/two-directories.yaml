# Round-robin and overflow on any Linux machine with libmemkind. Two ordinary directories stand in
# for PMem mounts, so the member warns that they have no DAX.
#
#   mkdir -p /tmp/filbert/small /tmp/filbert/large
#   bin/filbert start --config examples/two-directories.yaml
#
# Write 100 MB with any client. The directories fill evenly until the small one reaches its limit;
# from then on its turns overflow to the large one. Their files are unlinked, so watch the metrics:
#
#   curl -s 127.0.0.1:5701/metrics | grep /tmp/filbert
filbert:
  native-memory:
    capacity: 256 MB
    persistent-memory:
      enabled: true
      mode: MOUNTED
      allocation-strategy: ROUND_ROBIN
      directories:
        - {directory: /tmp/filbert/small, capacity: 32 MB}
        - {directory: /tmp/filbert/large}
