# docker compose -f packaging/compose.yaml up, then open https://127.0.0.1:8443/
name: fanwire
services:
  fanwire:
    build:
      context: ..
      dockerfile: packaging/Dockerfile
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    ports:
      - 127.0.0.1:8443:8443
    # Passed on from your own environment, if set.
    environment:
      - FANWIRE_REDIS
      - FANWIRE_API_KEY
      - FANWIRE_JWT_SECRET
      - FANWIRE_ALLOW_ORIGIN
    volumes:
      - data:/var/lib/fanwire
    ulimits:
      nofile: 131072
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
volumes:
  data:
