# The API with the dashboard, and the workers. Build from the repository's root.

FROM node:22-bookworm-slim AS dashboard
WORKDIR /src/frontend
COPY frontend/package.json frontend/package-lock.json frontend/.npmrc ./
RUN npm ci --omit=dev
COPY frontend/ ./
RUN npm run build

# The API checks and replays rules with the edge's binary. This is edge.Dockerfile's stage, so the two share a cache.
FROM debian:bookworm-slim AS edge
WORKDIR /src
COPY deploy/packages/edge.txt ./
RUN apt-get update && xargs --arg-file=edge.txt apt-get install --yes --no-install-recommends
COPY edge-agent/ edge-agent/
RUN meson setup build edge-agent --buildtype=release && ninja -C build selvedge-edge

FROM python:3.11-slim-bookworm AS wheel
RUN apt-get update && apt-get install --yes --no-install-recommends protobuf-compiler && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY deploy/requirements/run.txt ./
RUN python3 -m venv /opt/selvedge \
    && /opt/selvedge/bin/pip install --no-cache-dir --require-hashes --requirement run.txt
COPY pyproject.toml LICENSE ./
COPY backend/ backend/
COPY workers/ workers/
COPY deploy/ deploy/
COPY edge-agent/proto/ edge-agent/proto/
COPY --from=edge /src/build/selvedge-edge built/
COPY --from=dashboard /src/frontend/dist/ built/dashboard/
RUN SELVEDGE_EDGE_BINARY=built/selvedge-edge SELVEDGE_DASHBOARD_DIR=built/dashboard \
    /opt/selvedge/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim-bookworm
COPY deploy/packages/edge-libraries.txt /opt/
RUN apt-get update \
    && xargs --arg-file=/opt/edge-libraries.txt apt-get install --yes --no-install-recommends \
        modsecurity-crs postgresql-client \
    && rm -rf /var/lib/apt/lists/* /opt/edge-libraries.txt
# A new volume takes its owner from the folder that it is mounted on.
RUN groupadd --system --gid 900 selvedge && useradd --system --uid 900 --gid 900 selvedge \
    && install --directory --owner selvedge --mode 700 /keys /fleet/authority /fleet/workers /fleet/edge
COPY --from=wheel /opt/selvedge/ /opt/selvedge/
# Fails the build if a library is missing.
RUN /opt/selvedge/lib/python3.11/site-packages/selvedge/_bundle/selvedge-edge --version
ENV PATH=/opt/selvedge/bin:$PATH DJANGO_SETTINGS_MODULE=selvedge.settings SELVEDGE_LOG_FORMAT=json
# By number, so that Kubernetes can tell that it is not root.
USER 900:900
EXPOSE 8000
# It believes X-Forwarded-For from FORWARDED_ALLOW_IPS alone. Idle connections outlast a proxy's usual 60 s, or the
# proxy would now and then send a request into one that is closing.
CMD ["uvicorn", "selvedge.asgi:application", "--host=0.0.0.0", "--lifespan=off", "--no-access-log", \
    "--timeout-keep-alive=75", "--timeout-graceful-shutdown=20"]
