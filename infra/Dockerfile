# Build from the repository's root, and choose an image with --target:
#   legwork  the dashboard, the API and a browser. Set LEGWORK_TOKEN and a model, and mount /data.
#   browser  a browser for a deployment's workers. Set LEGWORK_BROWSER_TOKEN.
FROM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o /legwork ./cmd/legwork

FROM debian:bookworm-slim AS base
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates chromium fonts-liberation tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home legwork \
 && install -d -o legwork -m 700 /data
# Chromium's own sandbox needs privileges that a container lacks by default.
RUN echo 'export CHROMIUM_FLAGS="$CHROMIUM_FLAGS --no-sandbox"' >/etc/chromium.d/container
COPY --from=build /legwork /usr/local/bin/
USER legwork
WORKDIR /home/legwork

FROM base AS browser
EXPOSE 9222
ENTRYPOINT ["tini", "--", "legwork", "browser", "serve", "--addr", ":9222", "--"]

FROM base AS legwork
ENV LEGWORK_HOME=/data LEGWORK_ADDR=:5001
VOLUME /data
EXPOSE 5001
ENTRYPOINT ["tini", "--", "legwork"]
CMD ["serve"]
