name: Site

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.96 --profile minimal --target wasm32-unknown-unknown --component rust-src
      - run: rustup default 1.96
      - run: cargo install mdbook --version '^0.5' --locked
      - run: cargo build --release --locked
      - run: book/build
      - run: npm run lint && npm test
        working-directory: book/playground
        env:
          CHROMIUM: google-chrome
      - uses: actions/upload-pages-artifact@v4
        with:
          path: book/site

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
