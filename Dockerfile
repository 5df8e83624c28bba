FROM node:22-bookworm-slim AS build
# better-sqlite3 compiles itself where it has no prebuilt binary.
RUN apt-get update && apt-get install -y --no-install-recommends python3 make g++
WORKDIR /lab
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts && npm rebuild better-sqlite3
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
# Some cases start a Redis of their own.
RUN apt-get update && apt-get install -y --no-install-recommends redis-server && rm -rf /var/lib/apt/lists/*
WORKDIR /lab
COPY --from=build /lab/node_modules node_modules
COPY --from=build /lab/dist dist
COPY package.json LICENSE ./
COPY bin bin
COPY examples examples
# Inside a container the server must listen on every address. Compose decides who can reach it.
ENV NODE_ENV=production HOST=0.0.0.0 PORT=8300
USER node
EXPOSE 8300
HEALTHCHECK --interval=5s --timeout=3s --start-period=10s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/13/health`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["node", "bin/stampede.js"]
CMD ["serve"]
