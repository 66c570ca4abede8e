# A member's settings. Every key has a default, and a hazelcast.yaml works in place of this file.
# Check it with: bin/filbert check-config conf/filbert.yaml
filbert:
  # Clients and other members have to give the same name.
  cluster-name: dev

  network:
    # For clients and HTTP. Members also use the port 100 above it among themselves.
    port: {port: 5701, auto-increment: true}
    join:
      # List all members here, this one too: it listens on its own entry. Before you go beyond
      # loopback, turn on ssl and security below.
      tcp-ip: {enabled: true, member-list: [127.0.0.1]}
    ssl:
      enabled: false
      properties:
        keyFile: /etc/filbert/member.key
        keyCertChainFile: /etc/filbert/member.crt
        trustCertCollectionFile: /etc/filbert/ca.crt
        # How often the files are read again.
        keyMaterialDuration: PT10M

  # The cap on entries and indexes. Without it: a quarter of the machine's or the container's memory.
  # native-memory:
  #   capacity: 8 GB

  # Keeps the data across a restart or a crash of the whole cluster. Each member needs a directory of its own.
  # persistence: {base-dir: /var/lib/filbert/data}

  # A map takes the one block that fits its name best. Blocks inherit nothing from "default".
  map:
    default:
      backup-count: 1
    "cache.*":
      backup-count: 0
      time-to-live-seconds: 1800
      # Evicts entries when memory runs short.
      eviction: {eviction-policy: TINY_LFU}
      # Stays in memory only, even with persistence.
      # data-persistence: {enabled: false}

  # For entry processors and Spring Session: your jars and Hazelcast's, and the classes that may be deserialized.
  # user-code: {directory: /opt/filbert/user-code}
  # serialization:
  #   java-serialization-filter: {whitelist: {prefix: [com.acme.]}}

  # FILBERT_SECURITY_PASSWORD and FILBERT_SECURITY_MEMBERPASSWORD turn security on with one user. For several:
  # security:
  #   realms:
  #     - name: apps
  #       authentication:
  #         simple:
  #           users:
  #             # Variables come from the environment, or from -D in JAVA_OPTS.
  #             - {username: app, password: "${APP_PASSWORD}", roles: [writer]}
  #             - {username: ops, password: "${OPS_PASSWORD}", roles: [monitor]}
  #     - name: members
  #       identity:
  #         username-password: {username: member, password: "${MEMBER_PASSWORD}"}
  #   client-authentication: {realm: apps}
  #   member-authentication: {realm: members}
  #   client-permissions:
  #     map:
  #       - {name: "*", principal: writer, actions: [create, read, put, remove, lock, listen]}
  #     # The status page and /metrics.
  #     management: {principal: monitor}
