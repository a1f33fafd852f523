# CONTRIBUTING.md says what each system can test, and which of these jobs have been run.
name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  linux:
    name: Every test, on Linux with code-server ${{ matrix.editor }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { editor: 4.100.3, node: 20 }
          - { editor: 4.139.1, node: 24 }
    env:
      CODE_SERVER: ${{ matrix.editor }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - name: Let the sandbox make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: screenshots-${{ matrix.editor }}
          path: .cache/failures
          include-hidden-files: true
          if-no-files-found: ignore

  # scripts/test.mjs lists them. No editor is started on these systems.
  portable:
    name: The portable tests, on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          cache: npm
      - name: Package the extension, and test
        run: npm test

  # Made on Linux, since Windows cannot mark other systems' programs as executable.
  packages:
    name: A package for each platform
    needs: [linux, portable]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          cache: npm
      - run: npm run package -- --all
      - uses: actions/upload-artifact@v6
        with:
          name: release
          path: release
          if-no-files-found: error
