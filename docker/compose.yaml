# PostgreSQL, MLflow, the training job and the server. See docs/team.md.
name: evenfold

services:
  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: mlflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for PostgreSQL}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, mlflow]
      interval: 5s
    restart: unless-stopped

  mlflow:
    build: {context: .., dockerfile: docker/Dockerfile, target: tracking}
    environment:
      MLFLOW_BACKEND_STORE_URI: postgresql+psycopg2://mlflow@postgres/mlflow
      PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for PostgreSQL}
    volumes: ["artifacts:/artifacts"]
    ports: ["127.0.0.1:5000:5000"]
    depends_on:
      postgres: {condition: service_healthy}
    restart: unless-stopped

  train:
    build: {context: .., dockerfile: docker/Dockerfile, target: train}
    profiles: [train]
    # The job writes into the mounted project, so it runs as that folder's owner.
    user: ${EVENFOLD_UID:-1000}
    environment:
      MLFLOW_TRACKING_URI: http://mlflow:5000
      HOME: /tmp
      USER: evenfold
    volumes: ["${EVENFOLD_PROJECT:-..}:/project"]
    depends_on:
      mlflow: {condition: service_healthy}

  serve:
    build: {context: .., dockerfile: docker/Dockerfile, target: serve}
    environment:
      MLFLOW_TRACKING_URI: http://mlflow:5000
      EVENFOLD_TOKEN: ${EVENFOLD_TOKEN:?Choose a token for the server}
    volumes: ["${EVENFOLD_PROJECT:-..}/params.yaml:/project/params.yaml:ro", "log:/project/data/log"]
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      mlflow: {condition: service_healthy}
    restart: unless-stopped

volumes:
  database:
  artifacts:
  log:
