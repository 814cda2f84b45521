# In a checkout of kube-stampede:
#   npm ci && npm pack --pack-destination examples/ci && docker build -t kube-stampede examples/ci
FROM node:20-slim
COPY kube-stampede-*.tgz /tmp/
RUN npm install --global /tmp/kube-stampede-*.tgz && npm cache clean --force
USER 1000
WORKDIR /home/node
ENTRYPOINT ["kube-stampede"]
