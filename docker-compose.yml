# Selvedge on one Docker host, with one edge. docs/containers.md explains the variables, which go in `.env`.

name: selvedge

x-settings: &settings
  SELVEDGE_DATABASE_URL: postgresql://selvedge:${POSTGRES_PASSWORD:?make one with `openssl rand -hex 24`}@postgres/selvedge
  SELVEDGE_REDIS_URL: redis://redis
  SELVEDGE_SECRET_KEY: ${SELVEDGE_SECRET_KEY:?make one with `openssl rand -hex 32`}
  SELVEDGE_WRAPPING_KEY_FILE: /keys/wrapping.key
  SELVEDGE_PLATFORM_ZONE: ${SELVEDGE_PLATFORM_ZONE:?the zone under which name servers are named}
  SELVEDGE_URL: ${SELVEDGE_URL:-http://localhost:8000}
  SELVEDGE_PREVIEW_URL: ${SELVEDGE_PREVIEW_URL:-}
  SELVEDGE_SMTP_URL: ${SELVEDGE_SMTP_URL:-}
  SELVEDGE_MAIL_FROM: ${SELVEDGE_MAIL_FROM:-}
  SELVEDGE_ACME_DIRECTORY: ${SELVEDGE_ACME_DIRECTORY:-}
  SELVEDGE_ACME_EMAIL: ${SELVEDGE_ACME_EMAIL:-}
  SELVEDGE_ACME_EAB_KEY_ID: ${SELVEDGE_ACME_EAB_KEY_ID:-}
  SELVEDGE_ACME_EAB_KEY: ${SELVEDGE_ACME_EAB_KEY:-}
  SELVEDGE_LOG_FORMAT: ${SELVEDGE_LOG_FORMAT:-json}
  SELVEDGE_DNS_PORT: ${EDGE_DNS_PORT:-53}
  SELVEDGE_HTTP_PORT: ${EDGE_HTTP_PORT:-80}
  SELVEDGE_HTTPS_PORT: ${EDGE_HTTPS_PORT:-443}

x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging: { driver: local } # which rotates its files

x-control-plane: &control-plane
  <<: *service
  build:
    context: .
    dockerfile: deploy/docker/control-plane.Dockerfile
  # Any other setting in docs/configuration.md.
  env_file: [{ path: .env, required: false }]
  environment: *settings
  volumes: [keys:/keys]
  networks: [data]
  init: true
  cap_drop: [ALL]
  depends_on:
    setup:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  postgres:
    <<: *service
    image: postgres:15-bookworm
    command: [postgres, --max_connections=200]
    shm_size: 256m
    environment:
      POSTGRES_USER: selvedge
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C
    volumes: [postgres:/var/lib/postgresql/data]
    networks: [data]
    healthcheck:
      # Over TCP, because the image's own first start listens on the Unix socket before it is done.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=selvedge]
      interval: 2s
      retries: 30

  redis:
    <<: *service
    image: redis:7.2-bookworm
    command: [redis-server, --save, ""]
    networks: [data]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

  # Runs to its end before the rest, and is safe to repeat.
  setup:
    <<: *control-plane
    restart: "no"
    environment:
      <<: *settings
      EDGE_ADDRESS: ${EDGE_ADDRESS:?the address of this host at which visitors reach the edge}
    command:
      - sh
      - -ec
      - |
        selvedge manage migrate
        selvedge manage add_edge edge-1 --control edge:8020 --public "$$EDGE_ADDRESS"
        selvedge manage certify_edge edge-1 --out /fleet/edge
        selvedge manage refresh_platform
    volumes: [keys:/keys, edge-identity:/fleet/edge]
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy

  api:
    <<: *control-plane
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s

  publish:
    <<: *control-plane
    command: >-
      celery --app selvedge_workers worker -Q publish --pool=threads --concurrency=4
      --without-gossip --without-mingle --without-heartbeat

  slow:
    <<: *control-plane
    command: >-
      celery --app selvedge_workers worker -Q slow --concurrency=2
      --without-gossip --without-mingle --without-heartbeat

  mail:
    <<: *control-plane
    command: >-
      celery --app selvedge_workers worker -Q mail,lookups --pool=threads --concurrency=10
      --without-gossip --without-mingle --without-heartbeat

  certificates:
    <<: *control-plane
    command: >-
      celery --app selvedge_workers worker -Q certificates --pool=threads --concurrency=4
      --without-gossip --without-mingle --without-heartbeat

  beat:
    <<: *control-plane
    command: celery --app selvedge_workers beat --schedule /tmp/beat

  push:
    <<: *control-plane
    command: >-
      celery --app selvedge_workers.push.app worker -Q push --pool=solo
      --without-gossip --without-mingle --without-heartbeat
    networks: [data, fleet]

  # Shares a network with the push worker alone, so it cannot reach PostgreSQL or Redis.
  edge:
    <<: *service
    build:
      context: .
      dockerfile: deploy/docker/edge.Dockerfile
    command: >-
      --name edge-1 --store /store --dns 0.0.0.0:53 --http 0.0.0.0:80 --https 0.0.0.0:443 --control 0.0.0.0:8020
      --ca /fleet/edge/ca.pem --cert /fleet/edge/edge-1.pem --key /fleet/edge/edge-1.key
      --log-format ${SELVEDGE_LOG_FORMAT:-json} ${EDGE_FLAGS:-}
    ports:
      - { host_ip: "${EDGE_LISTEN:-${EDGE_ADDRESS}}", published: "${EDGE_DNS_PORT:-53}", target: 53, protocol: udp }
      - { host_ip: "${EDGE_LISTEN:-${EDGE_ADDRESS}}", published: "${EDGE_DNS_PORT:-53}", target: 53, protocol: tcp }
      - { host_ip: "${EDGE_LISTEN:-${EDGE_ADDRESS}}", published: "${EDGE_HTTP_PORT:-80}", target: 80 }
      - { host_ip: "${EDGE_LISTEN:-${EDGE_ADDRESS}}", published: "${EDGE_HTTPS_PORT:-443}", target: 443 }
    volumes: [edge-identity:/fleet/edge:ro, edge-store:/store, "${EDGE_GEOIP_DIR:-no-geoip}:/geoip:ro"]
    networks: [fleet]
    init: true
    cap_drop: [ALL]
    cap_add: [CHOWN, DAC_OVERRIDE, KILL, NET_BIND_SERVICE, SETGID, SETUID]
    healthcheck:
      test:
        - CMD
        - bash
        - -c
        - >-
          exec 3<>/dev/tcp/127.0.0.1/80 && printf 'GET /cdn-cgi/health HTTP/1.0\r\nHost: edge\r\n\r\n' >&3
          && read -r _ status _ <&3 && ((status == 200))
      interval: 10s
    depends_on:
      setup:
        condition: service_completed_successfully

networks:
  data:
  fleet:

volumes:
  postgres:
  keys:
  edge-identity:
  edge-store:
  # Empty, in place of EDGE_GEOIP_DIR.
  no-geoip:
