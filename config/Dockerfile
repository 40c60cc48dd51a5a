# From the repository's root: docker build --file config/Dockerfile --tag hookproof .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --bin hookproof

FROM debian:bookworm-slim
# The certificates check forward destinations; curl serves the health check.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/lib/hookproof --shell /usr/sbin/nologin hookproof
COPY --from=build /source/target/release/hookproof /usr/local/bin/hookproof
USER 10001
# A settings file mounted at /var/lib/hookproof/hookproof.toml is found by every command.
WORKDIR /var/lib/hookproof
ENV HOOKPROOF_SERVER__LISTEN=0.0.0.0:8080 \
    HOOKPROOF_ADMIN__LISTEN=0.0.0.0:8081
EXPOSE 8080 8081
HEALTHCHECK --interval=10s --timeout=6s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["hookproof"]
CMD ["serve"]
