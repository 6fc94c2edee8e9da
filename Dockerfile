FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts && npm pack --pack-destination /tmp
WORKDIR /app
RUN npm init --yes && npm install --ignore-scripts /tmp/sallyport-*.tgz ioredis@6 pg@8

FROM node:24-bookworm-slim
COPY --from=build /app/node_modules /app/node_modules
ENV PATH=/app/node_modules/.bin:$PATH SALLYPORT_HOME=/state NODE_ENV=production
RUN install --directory --owner node --group node --mode 700 /state
USER node
VOLUME /state
# Mount the folder that holds sallyport.yaml here. It must have keys: see docs/deployment.md.
WORKDIR /policy
EXPOSE 8787
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8787/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["sallyport"]
CMD ["serve", "--host", "0.0.0.0", "--policy", "sallyport.yaml", "--log", "json"]
