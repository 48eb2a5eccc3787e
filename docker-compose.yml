# One container for each service. It needs a forgehand.yaml and a .env beside it: see docs/guide/deployment.md.
name: forgehand

x-config: &config
  type: bind
  source: ./forgehand.yaml
  target: /srv/forgehand/forgehand.yaml
  read_only: true
  bind: { create_host_path: false }

x-service: &service
  build: { context: ., target: service }
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Every service reads the whole configuration, so each needs all the variables that it names.
  env_file: .env
  environment:
    DATABASE_URL: postgres://forgehand:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/forgehand
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379
    FORGEHAND_TOKEN: ${FORGEHAND_TOKEN:?set it in .env}
  volumes: [*config]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    # By the container's name, so that a service which listens only on loopback shows as unhealthy.
    test:
      - CMD
      - node
      - --eval
      - "fetch('http://' + os.hostname() + ':8700/healthz').then((response) => process.exit(response.ok ? 0 : 1))"
    interval: 15s
    timeout: 10s
    start_period: 60s

services:
  intake:
    <<: *service
    command: [serve, intake]
    ports: ["${WEBHOOK_ADDRESS:-127.0.0.1:8701}:8700"]

  gate:
    <<: *service
    command: [serve, gate]

  vm:
    <<: *service
    command: [serve, vm]

  # Keep to one: the runs of a local VM are processes in this container.
  executor:
    <<: *service
    build: { context: ., target: executor }
    command: [serve, executor]
    # Bubblewrap makes a user namespace and mounts a /proc of its own, which Docker's defaults forbid.
    security_opt: ["no-new-privileges:true", seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    volumes: [*config, "executor:/srv/forgehand/.forgehand"]

  # It registers its own address, so `--scale gateway=N` needs no other change.
  gateway:
    <<: *service
    command: [serve, gateway]

  publisher:
    <<: *service
    command: [serve, publisher]
    volumes: [*config, "publisher:/srv/forgehand/.forgehand"]

  board:
    <<: *service
    command: [serve, board]
    ports: ["${BOARD_ADDRESS:-127.0.0.1:8700}:8700"]

  # Both stores need passwords even with no published port: a run that is not sealed shares the executor's network.
  postgres:
    image: postgres:18
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: forgehand
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, since the server that sets a new database up listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=forgehand]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:8
    restart: unless-stopped
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?set it in .env}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 60s

  gitea:
    profiles: [gitea]
    image: docker.gitea.com/gitea:${GITEA_VERSION:-1.25.5}-rootless
    restart: unless-stopped
    environment:
      GITEA__server__DISABLE_SSH: "true"
      GITEA__service__DISABLE_REGISTRATION: "true"
      # The key moved to [security] in 1.27. From 28 a name does not open a private address: see the guide.
      GITEA__webhook__ALLOWED_HOST_LIST: ${GITEA_WEBHOOK_HOSTS:-intake}
      GITEA__security__ALLOWED_HOST_LIST: ${GITEA_WEBHOOK_HOSTS:-intake}
    ports: ["${GITEA_ADDRESS:-127.0.0.1:3000}:3000"]
    volumes: ["gitea-data:/var/lib/gitea", "gitea-config:/etc/gitea"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/healthz"]
      interval: 15s
      start_period: 60s

volumes:
  executor:
  publisher:
  postgres:
  redis:
  gitea-data:
  gitea-config:
