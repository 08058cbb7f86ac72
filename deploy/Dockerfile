# docker build -f deploy/Dockerfile --target cpu|cuda [--build-arg EXTRAS=dlib,pyannote] .
FROM python:3.11-slim-bookworm AS base
ENV PATH=/opt/whowhere/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

FROM base AS install-cpu
ARG EXTRAS=
RUN case "$EXTRAS" in *dlib*) apt-get update && apt-get install -y build-essential cmake ;; esac
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY shared shared
COPY services services
RUN python -m venv /opt/whowhere \
    && pip install --constraint requirements.lock ".[distributed,s3${EXTRAS:+,$EXTRAS}]"

# The two builds of ONNX Runtime overwrite each other, so one goes before the other comes.
FROM install-cpu AS install-cuda
RUN version=$(python -c 'from importlib.metadata import version; print(version("onnxruntime"))') \
    && pip uninstall -y onnxruntime \
    && pip install --constraint requirements.lock "onnxruntime-gpu[cuda,cudnn]==$version"

FROM base AS runtime
RUN useradd --uid 10001 --create-home whowhere && install -d -o whowhere /archive /models
ENV WHOWHERE_ARCHIVE=/archive WHOWHERE_CACHE_DIR=/models HF_HOME=/models/hub
EXPOSE 8000
CMD ["whowhere", "serve", "--host", "0.0.0.0"]

FROM runtime AS cuda
COPY --from=install-cuda /opt/whowhere /opt/whowhere
RUN find /opt/whowhere -type d -path '*/nvidia/*/lib' > /etc/ld.so.conf.d/nvidia.conf && ldconfig
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility,video
USER 10001

FROM runtime AS cpu
COPY --from=install-cpu /opt/whowhere /opt/whowhere
USER 10001
