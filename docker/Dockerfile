# Build from the repository's root: docker build -f docker/Dockerfile --target serve .
FROM python:3.12-slim AS build
WORKDIR /source
COPY requirements/runtime.txt requirements/
RUN python -m venv /opt/evenfold && /opt/evenfold/bin/pip install --no-cache-dir --no-deps -r requirements/runtime.txt
COPY . .
RUN /opt/evenfold/bin/pip install --no-cache-dir --no-deps .

FROM python:3.12-slim AS base
# LightGBM needs OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 evenfold && install -d -o evenfold /project /project/data/log /artifacts
COPY --from=build /opt/evenfold /opt/evenfold
ENV PATH=/opt/evenfold/bin:$PATH MLFLOW_DISABLE_TELEMETRY=true
USER 1000
WORKDIR /project

FROM base AS tracking
ENV MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false
HEALTHCHECK --interval=10s --start-period=60s CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:5000/health', timeout=5)"]
CMD ["mlflow", "server", "--host", "0.0.0.0", "--port", "5000", "--workers", "1", "--artifacts-destination", "/artifacts", "--allowed-hosts", "mlflow:5000,localhost:*,127.0.0.1:*"]

FROM base AS train
# DVC needs git when the mounted project is a repository.
USER root
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*
USER 1000
# A job has no port to ask. It is healthy while its settings load.
HEALTHCHECK --interval=60s CMD ["python", "-c", "from evenfold.project import Project; Project.here().settings"]
CMD ["evenfold", "run"]

FROM base AS serve
HEALTHCHECK --interval=10s --start-period=60s CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health', timeout=5)"]
CMD ["evenfold", "serve", "--host", "0.0.0.0", "--port", "8000"]
