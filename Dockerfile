FROM python:3.14-slim

COPY packages.txt requirements.txt /tmp/
RUN apt-get update \
    && xargs -a /tmp/packages.txt apt-get install -y --no-install-recommends \
    && rm -rf /var/lib/apt/lists/*
# Such as --build-arg EXTRAS="s3fs streamlit[auth] dask[distributed]"
ARG EXTRAS=""
RUN pip install --no-cache-dir -r /tmp/requirements.txt $EXTRAS

RUN useradd --create-home --uid 1000 mllab && install -d -o mllab /shares
WORKDIR /app
COPY . .
RUN python -m compileall -q mllab
USER 1000

ENV MLLAB_STORE=/shares \
    STREAMLIT_SERVER_HEADLESS=true \
    STREAMLIT_SERVER_PORT=8501
EXPOSE 8501
HEALTHCHECK --start-period=20s CMD ["python", "-m", "mllab.health"]
CMD ["python", "-m", "mllab", "app", "--host", "0.0.0.0"]
