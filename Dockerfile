FROM python:3.11-slim

COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements/dev.txt "/source[postgres]" \
    && rm -r /source \
    && useradd --system longmemory \
    && install -d -o longmemory -m 700 /data

USER longmemory
# Binding beyond loopback needs keyed mode, so the container refuses to start without LM_ADMIN_KEY.
ENV LM_HOST=0.0.0.0 LM_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/healthz')"]
ENTRYPOINT ["longmemory", "--no-browser"]
