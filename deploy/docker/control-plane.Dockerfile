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

FROM python:3.11-slim-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends protobuf-compiler
WORKDIR /src
COPY deploy/requirements/run.txt ./
RUN python -m venv /opt/selvedge && /opt/selvedge/bin/pip install --require-hashes --requirement run.txt
COPY pyproject.toml LICENSE ./
COPY backend/ backend/
COPY workers/ workers/
COPY deploy/selvedge_deploy/ deploy/selvedge_deploy/
COPY edge-agent/proto/ proto/
COPY deploy/generate-contract ./
RUN ./generate-contract proto backend/selvedge/contract \
    && /opt/selvedge/bin/pip install --no-deps .

FROM python:3.11-slim-bookworm
COPY deploy/packages/edge-libraries.txt /tmp/
RUN apt-get update \
    && xargs --arg-file=/tmp/edge-libraries.txt apt-get install --yes --no-install-recommends modsecurity-crs \
    && rm -r /var/lib/apt/lists /tmp/edge-libraries.txt
COPY --from=edge /src/build/selvedge-edge /usr/local/bin/
# Fails the build if a library is missing.
RUN selvedge-edge --version
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --system --uid 900 --user-group selvedge \
    && install --directory --owner selvedge --mode 700 /keys /fleet/authority /fleet/workers /fleet/edge
COPY --from=build /opt/selvedge /opt/selvedge
COPY --from=dashboard /src/frontend/dist /opt/selvedge/dashboard
ENV PATH=/opt/selvedge/bin:$PATH \
    DJANGO_SETTINGS_MODULE=selvedge.settings \
    SELVEDGE_DASHBOARD_DIR=/opt/selvedge/dashboard \
    SELVEDGE_EDGE_BINARY=/usr/local/bin/selvedge-edge
USER selvedge
EXPOSE 8000
CMD ["uvicorn", "selvedge.asgi:application", "--host=0.0.0.0", "--lifespan=off", \
    "--no-proxy-headers", "--no-access-log"]
