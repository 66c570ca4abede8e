# Three members: docker compose -f docker/compose.yaml up --build
# Set FILBERT_PASSWORD and MEMBER_PASSWORD first, or put them in docker/.env. Clients log in as "filbert" with the first.
# Containers on this network use member-1:5701. From the host, use a single connection to 127.0.0.1:5701.
name: filbert

x-member: &member
  build: {context: .., dockerfile: docker/Dockerfile}
  environment:
    FILBERT_NETWORK_JOIN_TCPIP_ENABLED: "true"
    FILBERT_NETWORK_JOIN_TCPIP_MEMBERS: member-1:5701,member-2:5701,member-3:5701
    # To run without passwords, replace these two lines with FILBERT_SECURITY_ENABLED set to "false".
    FILBERT_SECURITY_PASSWORD: ${FILBERT_PASSWORD:?set it to the password for clients}
    FILBERT_SECURITY_MEMBERPASSWORD: ${MEMBER_PASSWORD:?set it to a password for the members alone}
    FILBERT_NATIVEMEMORY_CAPACITY: 1 GB
    # To keep the data in memory only, remove this line.
    FILBERT_PERSISTENCE_BASEDIR: /var/lib/filbert/data
  mem_limit: 2560m
  # The time to hand the data over.
  stop_grace_period: 630s

services:
  member-1:
    <<: *member
    ports: ["127.0.0.1:5701:5701"]
    volumes: ["data-1:/var/lib/filbert"]
  member-2:
    <<: *member
    ports: ["127.0.0.1:5702:5701"]
    volumes: ["data-2:/var/lib/filbert"]
  member-3:
    <<: *member
    ports: ["127.0.0.1:5703:5701"]
    volumes: ["data-3:/var/lib/filbert"]

volumes:
  data-1:
  data-2:
  data-3:
