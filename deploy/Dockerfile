# From the repository's root:
#   docker build --file deploy/Dockerfile --tag khichdi .
#   docker build --file deploy/Dockerfile --tag khichdi:cuda --build-arg DEVICE=cuda .
ARG PYTHON=python:3.11-slim-bookworm

FROM ${PYTHON} AS environment
ENV PATH=/opt/khichdi/bin:$PATH PIP_NO_CACHE_DIR=1
RUN python -m venv /opt/khichdi
ARG DEVICE=cpu
COPY scripts/install-torch.sh /source/
RUN /source/install-torch.sh pip "$DEVICE"
COPY . /source
RUN pip install "/source[postgresql,s3]"

FROM ${PYTHON}
# `khichdi run` starts a private Redis when it is given none.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends redis-server \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --create-home khichdi
COPY --from=environment /opt/khichdi /opt/khichdi
ENV PATH=/opt/khichdi/bin:$PATH KHICHDI_DATA_DIR=/data KHICHDI_HOST=0.0.0.0
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8420
ENTRYPOINT ["khichdi"]
CMD ["run"]
