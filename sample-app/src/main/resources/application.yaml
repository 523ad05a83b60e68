server:
  address: 127.0.0.1

spring:
  application:
    name: shop

quartet:
  scheduled:
    clustered: true

shop:
  remind-after: 1d
  expire-after: 7d
  quote-timeout: 10s
  sales-report-every: 1h
  mail-failure-rate: 0
