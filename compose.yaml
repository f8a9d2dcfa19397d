# The scaled-out stack on one host. See docs/deployment.md.
name: charter

x-charter: &charter
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    CHARTER_SECRET_KEY: ${CHARTER_SECRET_KEY:?Set it to 50 or more random characters}
    CHARTER_PUBLIC_URL: ${CHARTER_PUBLIC_URL:-http://127.0.0.1:8000}
    CHARTER_PROXIES: ${CHARTER_PROXIES:-0}
    DATABASE_URL: postgres://charter:${POSTGRES_PASSWORD}@postgres/charter
    REDIS_URL: redis://redis:6379/0
  env_file:
    - path: .env
      required: false
  volumes:
    - data:/data

services:
  web:
    <<: *charter
    command: [serve, --host, 0.0.0.0, --workers, "2", --web-only]
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_started

  worker:
    <<: *charter
    command: [worker]
    healthcheck:
      disable: true
    depends_on:
      web:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: charter
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to random letters and digits}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, charter]
      interval: 5s
    volumes:
      - postgres:/var/lib/postgresql/data

  redis:
    image: redis:7
    restart: unless-stopped
    # Jobs are database rows, so Redis has nothing to keep.
    command: [redis-server, --save, ""]

volumes:
  data:
  postgres:
