name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # An older glibc than the runner's, so that the program runs on more machines.
          - { platform: linux-x64, runner: ubuntu-24.04, container: "rust:bookworm" }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, container: "rust:bookworm" }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: cargo xtask package --for-registry
      - name: Check that the program runs, and has the tag's version
        run: test "$(node target/npm/bin.js --version)" = "stillframe ${GITHUB_REF_NAME#v}"
      - name: Gather the files
        env:
          PLATFORM: ${{ matrix.platform }}
        run: |
          mkdir -p out/programs out/platforms out/main
          tar -czf "out/programs/stillframe-$PLATFORM.tar.gz" --exclude package.json \
            -C "target/npm/node_modules/@stillframe/$PLATFORM" .
          mv "target/tarballs/stillframe-$PLATFORM"-*.tgz out/platforms/
          if [ "$PLATFORM" = linux-x64 ]; then
            mv target/tarballs/*.tgz out/main/
            tar -czf out/programs/stillframe-site.tar.gz -C target/site .
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: out

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Publish to npm, the platforms' packages first
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for tarball in ./platforms/*.tgz ./main/*.tgz; do npm publish "$tarball" --access public; done
      - name: Make the GitHub release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" programs/* --verify-tag --generate-notes
