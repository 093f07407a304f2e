name: Retrain

on:
  workflow_dispatch:

permissions:
  contents: read

concurrency: retrain

jobs:
  retrain:
    runs-on: ubuntu-latest
    env:
      EVENFOLD_NO_DEMO: "1" # fail if the data is not to be had, rather than register the synthetic demo
      # Without these secrets the store is the runner's own, and is gone when the job ends.
      MLFLOW_TRACKING_URI: ${{ secrets.MLFLOW_TRACKING_URI }}
      MLFLOW_TRACKING_TOKEN: ${{ secrets.MLFLOW_TRACKING_TOKEN }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
          cache-dependency-path: requirements/*.txt
      - run: make run
      - name: Post the metrics and the gate's verdict
        run: |
          {
            echo "## Metrics against the last commit"
            .venv/bin/dvc metrics diff HEAD --md
            echo "## The gate"
            echo '```'
            .venv/bin/evenfold models
            echo '```'
          } >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: reports/report.html
