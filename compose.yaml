# A PostgreSQL for the sample, reachable from this machine only. Start it with
#   docker compose up --wait
# and connect to jdbc:postgresql://127.0.0.1:5432/quartet as quartet, password quartet.
# Set POSTGRES_PORT if 5432 is taken.
services:
  postgres:
    image: postgres:15
    environment:
      POSTGRES_DB: quartet
      POSTGRES_USER: quartet
      POSTGRES_PASSWORD: quartet
    ports:
      - "127.0.0.1:${POSTGRES_PORT:-5432}:5432"
    healthcheck:
      # Over TCP, because the image's set-up phase already answers on the Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=quartet]
      interval: 1s
      retries: 30
