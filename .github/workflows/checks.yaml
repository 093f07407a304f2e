name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14"]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # a test opens what earlier releases stored
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: requirements/*.txt
      - run: bash .ci/run

  images:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        target: [tracking, train, serve]
    steps:
      - uses: actions/checkout@v4
      - run: docker build -f docker/Dockerfile --target ${{ matrix.target }} -t evenfold .
      - run: docker run --rm evenfold evenfold --help
