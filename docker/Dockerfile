# From the root of the checkout: docker build -f docker/Dockerfile -t filbert .
FROM debian:12-slim AS build
# Debian removes superseded versions, so a pinned one would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
 && apt-get install -y --no-install-recommends default-jdk-headless maven gcc libc6-dev
WORKDIR /src
COPY . .
RUN mvn -B -q -Dmaven.test.skip=true -pl server -am package \
 && mkdir dist \
 && tar -xzf server/target/filbert-*.tar.gz --strip-components=1 -C dist \
 && rm -r dist/conf dist/systemd \
 && cp docker/ready dist/bin

FROM debian:12-slim
# Debian builds memkind for x86-64 alone among the usual platforms. Without it a member uses DRAM.
# hadolint ignore=DL3008
RUN apt-get update \
 && apt-get install -y --no-install-recommends default-jre-headless \
 && if [ "$(dpkg --print-architecture)" = amd64 ]; then apt-get install -y --no-install-recommends libmemkind0; fi \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --uid 10001 filbert \
 && install -d -o filbert -m 700 /var/lib/filbert
COPY --from=build /src/dist /opt/filbert
ENV PATH=/opt/filbert/bin:$PATH
# Makes hazelcast.socket.bind.any true by default, since nobody could reach loopback. In turn, the member
# starts only with FILBERT_SECURITY_PASSWORD, other security settings, or FILBERT_SECURITY_ENABLED=false.
ENV FILBERT_IN_CONTAINER=true
# Where a member remembers its peers across a restart of the container.
ENV STATE_DIRECTORY=/tmp
# For persistence, which FILBERT_PERSISTENCE_BASEDIR=/var/lib/filbert/data turns on.
VOLUME /var/lib/filbert
# Mount a filbert.yaml or hazelcast.yaml here.
WORKDIR /etc/filbert
USER 10001
EXPOSE 5701 5801
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["ready"]
ENTRYPOINT ["filbert"]
CMD ["start"]
