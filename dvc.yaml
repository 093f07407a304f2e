# Outputs persist, so a stage that fails leaves the earlier results as they were.
stages:
  ingest:
    cmd: python pipelines/stage.py ingest
    # The table may lie anywhere or be downloaded, so it is read each time. If nothing differs, split and tune are skipped.
    always_changed: true
    params: [data]
    outs:
      - work/table: {persist: true}
      - work/account: {persist: true}
      - work/code.json: {persist: true}
      - work/package.txt: {persist: true}
  split:
    cmd: python pipelines/stage.py split
    deps:
      - work/table
      - work/package.txt
    params: [seed, split]
    outs:
      - work/split: {persist: true}
  tune:
    cmd: python pipelines/stage.py tune
    deps:
      - work/table
      - work/split
      - work/code.json
      - work/package.txt
    params: [seed, tune]
    outs:
      - work/tune: {persist: true}
  evaluate:
    cmd: python pipelines/stage.py evaluate
    deps:
      - work/table
      - work/account
      - work/split
      - work/tune
      - work/package.txt
    params: [seed, evaluate]
    outs:
      - work/evaluate: {persist: true}
      - reports/predictions.csv: {persist: true}
    metrics:
      - reports/metrics.json: {cache: false, persist: true}
  register:
    cmd: python pipelines/stage.py register
    # The registry is outside DVC's view, so this stage always looks at it, and adds only what is missing.
    always_changed: true
    deps:
      - work/tune
      - work/evaluate
    params: [register]
    outs:
      # Not cached, because `promote` and `rollback` rewrite its verdict, and this stage always writes it again.
      - reports/report.html: {cache: false, persist: true}

plots:
  - Confusion on the outer folds:
      template: confusion_normalized
      x: {reports/predictions.csv: prediction}
      y: {reports/predictions.csv: label}
