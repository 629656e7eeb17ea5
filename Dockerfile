FROM python:3.11.14-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium fonts-liberation wget \
    && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir uv==0.13.15 \
    && useradd --uid 10001 --create-home --home-dir /var/lib/pricelake pricelake

WORKDIR /opt/pricelake
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never

# The libraries come first, so that a change of code does not install them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --extra cluster --extra render --no-install-project
COPY . .
RUN uv sync --locked --no-dev --extra cluster --extra render \
    && .venv/bin/python -m compileall -q dags expectations plugins pricelake spiders transforms \
    && chmod -R a+rX dags expectations plugins pricelake spiders transforms

ENV PATH=/opt/pricelake/.venv/bin:$PATH PRICELAKE_HOME=/var/lib/pricelake PYTHONUNBUFFERED=1
USER pricelake
WORKDIR /var/lib/pricelake
CMD ["pricelake", "--help"]
