name: Test and package

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    name: Linux (${{ matrix.command }})
    runs-on: ubuntu-latest
    # The tests make namespaces and mounts. A package built on Debian 12 also runs on later systems.
    container:
      image: rust:1.95-bookworm
      options: --privileged --init
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        command: [npm test, npm test -- packages]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: git config --global --add safe.directory '*' && rustup component add clippy rustfmt
      - run: ${{ matrix.command }}
      - if: endsWith(matrix.command, 'packages')
        uses: actions/upload-artifact@v4
        with:
          name: Linux
          if-no-files-found: error
          path: |
            target/release/bundle/deb/*.deb
            target/release/bundle/*.tar.gz

  others:
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.system }}-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        system: [macos, windows]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install 1.95 --component clippy,rustfmt && rustup default 1.95
      - run: npm test -- lint
      - run: npm test -- unit
      - run: npm run package
      - run: target/release/tiller run --model acp:demo hello
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          if-no-files-found: error
          path: |
            target/release/bundle/dmg/*.dmg
            target/release/bundle/nsis/*.exe
            target/release/bundle/*.tar.gz
