filbert:
  user-code: {directory: target/lib}
  serialization:
    java-serialization-filter:
      whitelist:
        prefix: [org.springframework.session., org.springframework.security.]
  map:
    "spring:session:sessions":
      attributes:
        principalName: {extractor-class-name: org.springframework.session.hazelcast.PrincipalNameExtractor}
      indexes:
        - {type: HASH, attributes: [principalName]}
