name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        include:
          - { name: linux-amd64, runner: ubuntu-24.04, container: "debian:12" }
          - { name: linux-arm64, runner: ubuntu-24.04-arm, container: "debian:12" }
          - { name: darwin-amd64, runner: macos-15-intel, container: "" }
          - { name: darwin-arm64, runner: macos-15, container: "" }
      fail-fast: false
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: packaging/package.sh
        env:
          TMA1_VERSION: ${{ github.ref_name }}
      - name: Install the archive
        run: packaging/install.sh
        env:
          TMA1_RELEASE_URL: build/packages
          TMA1_SERVICE: "0"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: build/packages/*
          if-no-files-found: error

  publish:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: packages
          merge-multiple: true
      - name: Attach the packages to the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ github.ref_name }}
        run: |
          (cd packages && sha256sum --check ./*.sha256sum)
          case $TAG in *-*) is_prerelease=true ;; *) is_prerelease=false ;; esac
          gh release view "$TAG" >/dev/null 2>&1 ||
            gh release create "$TAG" --verify-tag --generate-notes --prerelease="$is_prerelease"
          gh release upload "$TAG" --clobber packages/* packaging/install.sh
