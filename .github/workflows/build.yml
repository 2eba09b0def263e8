name: Build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.100 && rustup component add clippy rustfmt
      - run: .ci/run

  dist:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.100
      - run: cargo xtask dist
      - run: cargo test --locked --package sordino-dsp --package sordino-tests
      - uses: actions/upload-artifact@v4
        with:
          name: sordino-${{ runner.os }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.zip
          if-no-files-found: error
