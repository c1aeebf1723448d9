name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # The C is kept clean under this system's clang-format and clang-tidy, 14.
          - name: Linux
            runner: ubuntu-24.04
            container: debian:12
            arguments: ""
          - name: Linux, on GreptimeDB
            runner: ubuntu-24.04
            container: debian:12
            arguments: --greptime
          # Homebrew has other versions of the linters, and its Chromium is a cask.
          - name: macOS
            runner: macos-15
            container: ""
            arguments: unit web integration
    runs-on: ${{ matrix.runner }}
    container:
      image: ${{ matrix.container }}
      options: --init
    timeout-minutes: 90
    steps:
      - name: Install git
        if: matrix.container != ''
        run: apt-get -qq update && apt-get -qq install --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: tests/run ${{ matrix.arguments }}
