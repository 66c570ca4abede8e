filbert:
  user-code: {directory: target/user-code}
  map:
    prices:
      map-store:
        class-name: example.PriceStore
        write-delay-seconds: 5
        write-batch-size: 500
        properties:
          url: jdbc:h2:tcp://127.0.0.1:9092/mem:shop
          user: sa
          password: example
