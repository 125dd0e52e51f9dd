name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95 --component clippy,rustfmt && rustup default 1.95
      - run: make test

  wheels:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64, python: x64 }
          - { runner: ubuntu-24.04-arm, target: aarch64, python: arm64 }
          - { runner: macos-15-intel, target: x86_64, python: x64 }
          - { runner: macos-15, target: aarch64, python: arm64 }
          - { runner: windows-2025, target: x86_64, python: x64 }
          - { runner: windows-11-arm, target: aarch64, python: arm64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
          architecture: ${{ matrix.python }}
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: auto
          rust-toolchain: "1.95"
          args: --release --out dist
      - name: Try the wheel
        shell: bash
        run: |
          python -m pip install dist/*.whl
          python -c "import nns_rs; assert nns_rs.lpm(2, 5, [1, 2, 4, 8, 16]) == 5.2"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: dist
