# From the top of the checkout: docker build -f deploy/Dockerfile -t airlock .
FROM debian:12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends make dpkg-dev
COPY . /src
RUN make -C /src deps && make -C /src deb

FROM debian:12-slim
# What the sandboxed code can import. Nothing is installed at run time.
ARG PACKAGES="python3-pandas python3-scipy python3-matplotlib python3-openpyxl"
COPY --from=build /src/build/airlock_*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/airlock_*.deb ca-certificates python3 $PACKAGES \
    && rm -rf /tmp/airlock_*.deb /var/lib/apt/lists/*
USER 10001:10001
ENV XDG_CACHE_HOME=/tmp/cache
EXPOSE 8080
ENTRYPOINT ["airlock"]
CMD ["serve", "--listen", "0.0.0.0:8080", "--token-file", "/run/secrets/airlock/token"]
