# whowhere as microservices. Put your own WHOWHERE_* settings in a file named whowhere.env.
# The gateway prints an admin key at its first start: `docker compose logs gateway`.
name: whowhere

x-whowhere: &whowhere
  image: whowhere:cpu
  pull_policy: never
  env_file:
    - { path: whowhere.env, required: false }
  volumes:
    - archive:/archive
    - models:/models
    - secrets:/run/whowhere:ro
  networks: [default, backend]
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s

x-service: &service
  <<: *whowhere
  restart: unless-stopped
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-worker: &worker
  <<: *service
  healthcheck:
    test: [CMD-SHELL, "find /tmp/alive -mmin -1 | grep -q ."]
    interval: 15s
    start_period: 60s

services:
  gateway:
    <<: *service
    command: [whowhere, gateway, --host, 0.0.0.0, --port, "8000"]
    ports: ["${WHOWHERE_PORT:-8000}:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import http.client as h; c = h.HTTPConnection("127.0.0.1", 8000); c.request("GET", "/health"); assert c.getresponse().status == 200
      interval: 15s
      timeout: 15s
      start_period: 60s

  face:
    <<: *worker
    command: [whowhere, worker, face, --alive-file, /tmp/alive]
  speech:
    <<: *worker
    command: [whowhere, worker, speech, --alive-file, /tmp/alive]
  ocr:
    <<: *worker
    command: [whowhere, worker, ocr, --alive-file, /tmp/alive]
  location:
    <<: *worker
    command: [whowhere, worker, location, --alive-file, /tmp/alive]
  clustering:
    <<: *worker
    command: [whowhere, worker, clustering, --alive-file, /tmp/alive]
  quick:
    <<: *worker
    command: [whowhere, worker, quick, --alive-file, /tmp/alive]

  # Runs once before the others, and builds the image that they share.
  migrate:
    <<: *whowhere
    pull_policy: build
    build:
      context: .
      dockerfile: deploy/Dockerfile
      target: cpu
      args:
        EXTRAS: ${WHOWHERE_EXTRAS:-}
    command: [whowhere, migrate]
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: whowhere
      POSTGRES_PASSWORD_FILE: /run/whowhere/postgres_password
    volumes:
      - postgres:/var/lib/postgresql/data
      - secrets:/run/whowhere:ro
    networks: [backend]
    shm_size: 512mb
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, whowhere]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7.2
    restart: unless-stopped
    command:
      [redis-server, /run/whowhere/redis.conf, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
      - secrets:/run/whowhere:ro
    networks: [backend]
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      test:
        - CMD-SHELL
        - REDISCLI_AUTH=$$(cat /run/whowhere/redis_password) redis-cli ping | grep -q PONG
      interval: 5s
      start_period: 60s

  # Makes the two passwords at the first start, so that there is no default one.
  secrets:
    image: postgres:17
    network_mode: none
    volumes:
      - secrets:/run/whowhere
    command:
      - sh
      - -ec
      - |
        cd /run/whowhere
        for name in postgres_password redis_password; do
          [ -s $$name ] || od -An -N24 -tx1 /dev/urandom | tr -d ' \n' > $$name
        done
        echo "requirepass $$(cat redis_password)" > redis.conf
        echo "redis://:$$(cat redis_password)@redis" > whowhere_redis_url
        echo "postgresql://whowhere:$$(cat postgres_password)@postgres/whowhere" \
          > whowhere_database_url

networks:
  backend:
    internal: true

volumes:
  archive:
  models:
  postgres:
  redis:
  secrets:
