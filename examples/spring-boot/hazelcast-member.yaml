# The hazelcast.yaml of this service if it has its member inside. Hazelcast and Filbert can both read it.
hazelcast:
  network:
    join:
      auto-detection: {enabled: false}
      multicast: {enabled: false}
      tcp-ip: {enabled: true, member-list: [127.0.0.1]}
  map:
    "spring:session:sessions":
      attributes:
        principalName: {extractor-class-name: org.springframework.session.hazelcast.PrincipalNameExtractor}
      indexes:
        - {type: HASH, attributes: [principalName]}
    products: {time-to-live-seconds: 3600}
    offers: {time-to-live-seconds: 600}
