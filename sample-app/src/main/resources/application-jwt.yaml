# Bearer tokens instead of a password. Name their signer in issuer-uri, jwk-set-uri or
# public-key-location, beside the keys below.
spring:
  security:
    oauth2:
      resourceserver:
        jwt:
          audiences: shop
          authorities-claim-name: roles
          authority-prefix: ROLE_
