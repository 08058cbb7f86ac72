# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up
x-cuda: &cuda
  image: whowhere:cuda
  pull_policy: never
  environment:
    WHOWHERE_DEVICE: cuda
  deploy:
    resources:
      reservations:
        devices:
          - { driver: nvidia, count: 1, capabilities: [gpu, compute, utility, video] }

services:
  face:
    <<: *cuda
    pull_policy: build
    build:
      context: .
      dockerfile: deploy/Dockerfile
      target: cuda
      args:
        EXTRAS: ${WHOWHERE_EXTRAS:-}
  speech: *cuda
  ocr: *cuda
  location: *cuda
