# Push the image that docker/Dockerfile builds to your registry, and name it here.
image:
  repository: filbert
  # The default is the chart's own version of Filbert.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

members: 3
clusterName: dev

# What each member may hold in entries and indexes, or with PMem in entries.
capacity: 2 GB
resources:
  requests: {cpu: "2", memory: 4Gi}
  limits: {memory: 4Gi}

# More of the member's file, as it would stand below "filbert:". It overrides what the chart writes.
settings: {}
# More variables for the container, such as JAVA_OPTS.
env: []

persistence:
  enabled: true
  # Four times the capacity leaves room for the log and its compaction.
  size: 8Gi
  # Empty for the cluster's default class.
  storageClass: ""

security:
  # Without it, whoever reaches the pods can read and change all data.
  enabled: true
  # A Secret with the keys "password" and "member-password", and while the latter changes "second-member-password".
  # The default is the release's name.
  secret: ""
  # A Secret whose key "users.yaml" is a member's file with realms and permissions. It takes the place of "password",
  # and "filbert reload" applies a change to it.
  usersSecret: ""

tls:
  # A Secret with tls.crt, tls.key and ca.crt, as cert-manager writes it. Members read it again every ten minutes.
  secret: ""
  # NONE, OPTIONAL or REQUIRED.
  mutualAuthentication: NONE

pmem:
  # One for each socket, as in [{storageClass: pmem-fsdax, size: 100Gi}]. The class has to mount its volumes with DAX.
  volumes: []
  # The DRAM for indexes, and for the hottest entries. Empty for the member's defaults.
  indexCapacity: ""
  dramTier: ""

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
# The default spreads the members over the nodes where it can.
affinity: {}
