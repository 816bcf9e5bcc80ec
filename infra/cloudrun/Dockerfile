# Build from the repository's root.
FROM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o /cloudrun ./functions/cloudrun

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /cloudrun /cloudrun
ENTRYPOINT ["/cloudrun"]
