# Three members: docker compose -f docker/compose.yaml up --build
# Containers on this network use member-1:5701. From the host, use a single connection to 127.0.0.1:5701.
name: filbert

x-member: &member
  build: {context: .., dockerfile: docker/Dockerfile}
  environment:
    FILBERT_NETWORK_JOIN_TCPIP_ENABLED: "true"
    FILBERT_NETWORK_JOIN_TCPIP_MEMBERS: member-1:5701,member-2:5701,member-3:5701
    FILBERT_NATIVEMEMORY_CAPACITY: 1 GB
  mem_limit: 2560m
  # The time to hand the data over.
  stop_grace_period: 630s

services:
  member-1:
    <<: *member
    ports: ["127.0.0.1:5701:5701"]
  member-2:
    <<: *member
    ports: ["127.0.0.1:5702:5701"]
  member-3:
    <<: *member
    ports: ["127.0.0.1:5703:5701"]
