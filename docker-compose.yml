# pricelake on Airflow's CeleryExecutor. Start with `make .env`: see docs/how-to/run-a-cluster.md.
name: pricelake

x-lake: &lake
  PRICELAKE_HOME: /var/lib/pricelake
  PRICELAKE_LAKE: s3://pricelake/lake?region=us-east-1&scheme=http&endpoint_override=s3:8333
  AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?run make .env}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run make .env}
  AWS_EC2_METADATA_DISABLED: "true"
  # For the task logs too: many stores reject the checksums that AWS's clients add unasked.
  AWS_REQUEST_CHECKSUM_CALCULATION: when_required
  AWS_RESPONSE_CHECKSUM_VALIDATION: when_required

x-alerts: &alerts
  PRICELAKE_ALERT_URLS: ${PRICELAKE_ALERT_URLS:-}

x-airflow-settings: &airflow-settings
  <<: [*lake, *alerts]
  PRICELAKE_REDIS_URL: redis://:${REDIS_PASSWORD:?run make .env}@redis:6379/1
  PRICELAKE_BUILD_TASKS: ${PRICELAKE_BUILD_TASKS:-4}
  PRICELAKE_DIGEST_KEY: ${AIRFLOW_SECRET_KEY:?run make .env}
  AIRFLOW_HOME: /var/lib/pricelake/airflow
  AIRFLOW__API__BASE_URL: http://127.0.0.1:8080
  AIRFLOW__API__DEFAULT_WRAP: "true"
  AIRFLOW__API__ENABLE_SWAGGER_UI: "false" # It loads its scripts from another host.
  AIRFLOW__API__INSTANCE_NAME: pricelake
  AIRFLOW__API__SECRET_KEY: ${AIRFLOW_SECRET_KEY:?run make .env}
  AIRFLOW__API_AUTH__JWT_SECRET: ${AIRFLOW_JWT_SECRET:?run make .env}
  AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?run make .env}@redis:6379/0
  AIRFLOW__CELERY__WORKER_CONCURRENCY: "8"
  # Above a crawl's two days, or Redis would hand a running crawl to a second worker.
  AIRFLOW__CELERY_BROKER_TRANSPORT_OPTIONS__VISIBILITY_TIMEOUT: "259200"
  AIRFLOW__CORE__DAGBAG_IMPORT_ERROR_TRACEBACKS: "false"
  AIRFLOW__CORE__DAGS_FOLDER: /opt/pricelake/dags
  AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
  AIRFLOW__CORE__EXECUTOR: CeleryExecutor
  AIRFLOW__CORE__FERNET_KEY: ${AIRFLOW_FERNET_KEY:?run make .env}
  AIRFLOW__CORE__HOSTNAME_CALLABLE: airflow.utils.net.get_host_ip_address
  AIRFLOW__CORE__LOAD_EXAMPLES: "false"
  AIRFLOW__CORE__MAX_ACTIVE_TASKS_PER_DAG: "256"
  AIRFLOW__CORE__PARALLELISM: "256"
  AIRFLOW__CORE__PLUGINS_FOLDER: /opt/pricelake/plugins
  AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL: "15"
  AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg://airflow:${POSTGRES_PASSWORD:?run make .env}@postgres:5432/airflow
  AIRFLOW__LOGGING__COLORED_CONSOLE_LOG: "false"
  # A task's log moves into the lake when it ends, so that it outlives its worker.
  AIRFLOW__LOGGING__DELETE_LOCAL_LOGS: "true"
  AIRFLOW__LOGGING__REMOTE_BASE_LOG_FOLDER: s3://pricelake/lake/logs
  AIRFLOW__LOGGING__REMOTE_LOGGING: "true"
  AIRFLOW__LOGGING__REMOTE_LOG_CONN_ID: pricelake_logs
  AIRFLOW__LOGGING__WORKER_LOG_SERVER_PORT: "8793"
  # How soon the tasks of a lost worker are tried again.
  AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT: "60"
  AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT: "60"
  # It takes its keys from the AWS_* variables.
  AIRFLOW_CONN_PRICELAKE_LOGS: '{"conn_type": "aws", "extra": {"region_name": "us-east-1", "endpoint_url": "http://s3:8333"}}'

x-service: &service
  restart: unless-stopped
  logging: {driver: local} # It rotates.

x-image: &image
  build: .
  init: true

x-airflow: &airflow
  <<: [*service, *image]
  environment: *airflow-settings
  depends_on:
    init: {condition: service_completed_successfully}

x-check: &check
  interval: 60s
  timeout: 30s
  retries: 3
  start_period: 180s
  start_interval: 5s

services:
  postgres:
    <<: *service
    image: postgres:15.18
    command: postgres -c listen_addresses=0.0.0.0 -c port=5432 -c max_connections=200
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make .env}
      PGDATA: /var/lib/postgresql/data
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *check
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=airflow]

  # It holds only what is under way, so it has no volume.
  redis:
    <<: *service
    image: redis:7.4.7
    command:
      [redis-server, --bind, 0.0.0.0, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?run make .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run make .env}
    healthcheck:
      <<: *check
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  # Its master, volume server and filer ask for no key, so only the S3 gateway faces the network.
  s3:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    command: >-
      server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1
      -master.port=9333 -master.telemetry=false
      -master.volumePreallocate=false -master.volumeSizeLimitMB=1024
      -volume.port=9340 -volume.max=0 -volume.preStopSeconds=0 -filer.port=8888
      -s3 -s3.ip.bind=0.0.0.0 -s3.port=8333 -s3.port.iceberg=0 -s3.iam=false
    environment:
      AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?run make .env}
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run make .env}
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["s3:/data"]
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

  # Makes the bucket, Airflow's tables and the pools. A pool that exists keeps its size.
  init:
    <<: *image
    environment: *airflow-settings
    command:
      - sh
      - -ec
      - |
        python -m pricelake.launcher.bucket
        airflow db migrate
        airflow pools get pricelake_crawls || airflow pools set pricelake_crawls 3 "Crawls at once"
        airflow pools get pricelake_shards || airflow pools set pricelake_shards 3 "Shards at once"
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
      s3: {condition: service_healthy}

  api-server:
    <<: *airflow
    command:
      - sh
      - -ec
      - |
        umask 077
        mkdir -p "$$AIRFLOW_HOME"
        printf '{"admin": "%s"}' "$$ADMIN_PASSWORD" > "$$AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE"
        exec airflow api-server --host 0.0.0.0 --port 8080
    environment:
      <<: *airflow-settings
      ADMIN_PASSWORD: ${ADMIN_PASSWORD:?run make .env}
      AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /var/lib/pricelake/airflow/passwords.json
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/api/v2/monitor/health"]

  scheduler:
    <<: *airflow
    command: airflow scheduler --skip-serve-logs
    healthcheck:
      <<: *check
      test: [CMD, airflow, jobs, check, --job-type, SchedulerJob, --local]

  dag-processor:
    <<: *airflow
    command: airflow dag-processor
    healthcheck:
      <<: *check
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob, --local]

  worker:
    <<: *airflow
    command: [sh, -c, 'exec airflow celery worker --celery-hostname "celery@$$HOSTNAME"']
    deploy: {replicas: 2}
    shm_size: 1gb # For Chromium.
    stop_grace_period: 1m
    depends_on:
      api-server: {condition: service_healthy}
    healthcheck:
      <<: *check
      test:
        - CMD-SHELL
        - celery --broker "$$AIRFLOW__CELERY__BROKER_URL" inspect ping --timeout 10 --destination "celery@$$HOSTNAME"

  web:
    <<: [*service, *image]
    command: pricelake serve --host 0.0.0.0 --port 8000
    environment: *lake
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      init: {condition: service_completed_successfully}
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8000/api/openapi.json"]

  # The command line, on the folder ./home: docker compose run --rm cli add URL
  cli:
    <<: *image
    profiles: [cli]
    entrypoint: [pricelake]
    command: [--help]
    user: ${HOME_OWNER:?run make .env}
    working_dir: /var/lib/pricelake
    volumes: ["./home:/var/lib/pricelake"]
    environment:
      <<: [*lake, *alerts]
      PRICELAKE_DIGEST_KEY: ${AIRFLOW_SECRET_KEY:?run make .env}
      HOME: /tmp
      USER: pricelake

volumes:
  postgres:
  s3:
