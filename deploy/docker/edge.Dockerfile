# The edge agent. Build from the repository's root.

FROM debian:bookworm-slim AS edge
WORKDIR /src
COPY deploy/packages/edge.txt ./
RUN apt-get update && xargs --arg-file=edge.txt apt-get install --yes --no-install-recommends
COPY edge-agent/ edge-agent/
RUN meson setup build edge-agent --buildtype=release && ninja -C build selvedge-edge

FROM debian:bookworm-slim
COPY deploy/packages/edge-libraries.txt /opt/
RUN apt-get update \
    && xargs --arg-file=/opt/edge-libraries.txt apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* /opt/edge-libraries.txt
COPY --from=edge /src/build/selvedge-edge /usr/local/bin/
# Fails the build if a library is missing.
RUN selvedge-edge --version
# The supervisor starts as root to open ports 53, 80 and 443. The processes that face the network run as nobody.
EXPOSE 53/udp 53/tcp 80 443
ENTRYPOINT ["selvedge-edge"]
