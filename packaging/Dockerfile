# From the repository's root: docker build -f packaging/Dockerfile -t fanwire .
FROM debian:12-slim AS build
COPY . /source
RUN /source/run package

FROM debian:12-slim
COPY --from=build /source/build-release/fanwire_*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/fanwire_*.deb \
    && rm -rf /var/lib/apt/lists/* /tmp/fanwire_*.deb
USER fanwire
ENV FANWIRE_DATA_DIR=/var/lib/fanwire FANWIRE_LISTEN=0.0.0.0:8443
VOLUME /var/lib/fanwire
EXPOSE 8443
ENTRYPOINT ["fanwire"]
CMD ["serve"]
