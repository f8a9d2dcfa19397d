FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/charter \
    && /opt/charter/bin/pip install --no-cache-dir -c constraints.txt ".[s3]"

FROM python:3.11-slim
RUN useradd --uid 1000 --create-home charter && install -d -o charter -m 700 /data
COPY --from=build /opt/charter /opt/charter
ENV PATH=/opt/charter/bin:$PATH \
    CHARTER_DATA_DIR=/data \
    CHARTER_LOG_FORMAT=json \
    CHARTER_ACCESS_LOG=true \
    XDG_CACHE_HOME=/data/cache \
    PYTHONUNBUFFERED=1
USER 1000
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["charter"]
CMD ["serve", "--host", "0.0.0.0"]
