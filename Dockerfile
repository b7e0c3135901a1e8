# docker build -t cascade .
# docker run --restart on-failure --env-file cascade.env \
#     -v "$PWD/cascade.yaml:/etc/cascade/cascade.yaml:ro" -v cascade-state:/var/lib/cascade cascade
FROM python:3.11-slim AS build
COPY . /src
RUN python -m venv /opt/cascade && /opt/cascade/bin/pip install --no-cache-dir "/src[gitlab,postgres,web]"

FROM python:3.11-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/lib/cascade cascade
COPY --from=build /opt/cascade /opt/cascade
ENV PATH=/opt/cascade/bin:$PATH PYTHONUNBUFFERED=1 DATAHUB_TELEMETRY_ENABLED=false

# A relative `state_dir` lands in the volume.
USER 10001
WORKDIR /var/lib/cascade
VOLUME /var/lib/cascade

# tini reaps the processes that a stopped git leaves behind.
ENTRYPOINT ["tini", "--"]
CMD ["datahub", "actions", "-c", "/etc/cascade/cascade.yaml"]
