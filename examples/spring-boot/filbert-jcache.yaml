filbert:
  cache:
    products:
      statistics-enabled: true
      expiry-policy-factory:
        timed-expiry-policy-factory: {expiry-policy-type: MODIFIED, duration-amount: 1, time-unit: HOURS}
