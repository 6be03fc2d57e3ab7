# docker compose --file deploy/compose.yaml --env-file .env up --detach
# Add `--profile gpu` for a worker on an NVIDIA GPU.
name: khichdi

x-khichdi: &khichdi
  image: khichdi
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data"]
  depends_on:
    redis: {condition: service_healthy}
    postgres: {condition: service_healthy}
  environment: &environment
    KHICHDI_SECRET_KEY: ${KHICHDI_SECRET_KEY:?put one in .env, from openssl rand -base64 32}
    KHICHDI_DATABASE_URL: postgresql://khichdi:${SERVICE_PASSWORD:?put one in .env, from openssl rand -hex 16}@postgres/khichdi
    KHICHDI_REDIS_URL: redis://:${SERVICE_PASSWORD}@redis
  # Any other setting in .env applies too.
  env_file: [{path: ../.env, required: false}]

services:
  bot:
    <<: *khichdi
    command: [bot]
    environment:
      <<: *environment
      DISCORD_TOKEN: ${DISCORD_TOKEN:?put the bot's token in .env}

  web:
    <<: *khichdi
    command: [web]
    ports: ["127.0.0.1:8420:8420"]
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8420/healthz')"]
      start_period: 1m

  worker:
    <<: *khichdi
    command: [worker]

  gpu-worker:
    <<: *khichdi
    profiles: [gpu]
    image: khichdi:cuda
    build: {context: .., dockerfile: deploy/Dockerfile, args: {DEVICE: cuda}}
    command: [worker]
    environment:
      <<: *environment
      KHICHDI_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  scheduler:
    <<: *khichdi
    command: [scheduler]

  redis:
    image: redis:7-alpine
    command: [redis-server, --save, "", --requirepass, "${SERVICE_PASSWORD}"]
    restart: unless-stopped
    environment:
      REDISCLI_AUTH: ${SERVICE_PASSWORD}
    healthcheck: {test: [CMD, redis-cli, ping], interval: 5s}

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: khichdi
      POSTGRES_PASSWORD: ${SERVICE_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: {test: [CMD, pg_isready, --host, 127.0.0.1, --username, khichdi], interval: 5s}

volumes:
  data:
  postgres:
