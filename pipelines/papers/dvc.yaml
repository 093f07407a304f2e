# Run with `dvc repro pipelines/papers/dvc.yaml`. A plain `dvc repro` at the root leaves it alone.
stages:
  papers:
    wdir: ../..
    cmd: evenfold papers
    # Each fit is stored under its rows, settings and code, so the command itself redoes only what changed.
    always_changed: true
    outs:
      - reports/papers: {cache: false, persist: true}
