name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      # gdb and the sanitizers trace processes and turn off address randomisation, and tests leave orphans.
      options: --init --cap-add SYS_PTRACE --security-opt seccomp=unconfined
    defaults:
      run:
        shell: bash
    env:
      CCACHE_DIR: /var/cache/ccache
      CCACHE_MAXSIZE: 1G
      # Each run installs the compilers anew.
      CCACHE_COMPILERCHECK: content
      CMAKE_C_COMPILER_LAUNCHER: ccache
      CMAKE_CXX_COMPILER_LAUNCHER: ccache
    steps:
      # .ci/run installs the rest. Without git, the checkout would be no repository.
      - name: Install what the actions need
        run: |
          apt-get update
          apt-get install -y --no-install-recommends bzip2 ca-certificates ccache git zstd

      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      # Without it there are no CUDA tools, newer GCC or ruff, and their checks are skipped.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none

      - uses: actions/cache@v4
        with:
          path: ${{ env.CCACHE_DIR }}
          key: ccache-${{ github.sha }}
          restore-keys: ccache-

      - name: Build, lint and test
        run: |
          # The workspace belongs to the runner's user, and the container runs as root.
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          .ci/run
