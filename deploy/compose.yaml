# Cascade beside `datahub docker quickstart`, which has to be up first.
#
#   GITHUB_TOKEN=… docker compose -f deploy/compose.yaml up --build --detach
name: cascade

x-cascade: &cascade
  build: ..
  restart: unless-stopped
  networks: [datahub]
  environment:
    DATAHUB_GMS_URL: http://datahub-gms:8080
    DATAHUB_GMS_TOKEN: ${DATAHUB_GMS_TOKEN:-}
    KAFKA_BOOTSTRAP_SERVER: broker:29092
    SCHEMA_REGISTRY_URL: http://datahub-gms:8080/schema-registry/api/
    GITHUB_TOKEN: ${GITHUB_TOKEN:?set GITHUB_TOKEN}
    CASCADE_MODE: ${CASCADE_MODE:-dry_run}
  volumes:
    - ./cascade.yaml:/etc/cascade/cascade.yaml:ro
    - state:/var/lib/cascade

services:
  daemon:
    <<: *cascade
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9464/health')"]
      interval: 30s
      start_period: 2m

  page:
    <<: *cascade
    command: [cascade, serve, -c, /etc/cascade/cascade.yaml, --host, 0.0.0.0]
    ports: ["127.0.0.1:8750:8750"]  # it has no login, so only this machine gets it
    depends_on: [daemon]

networks:
  datahub:
    name: datahub_network
    external: true

volumes:
  state:
