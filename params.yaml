# Every key is checked before any work starts. Evenfold's docs/settings.md explains each one.
format: 1
seed: 0

data:
  source: example:ctg # or a file, a folder, a pattern, log:labelled, or a list of these
  contract: pipelines/contracts/ctg.yaml
  sheet: null # null finds the sheet that fits the contract
  encoding: null # of a text file, such as cp1250; null detects it
  test_source: null # a separate test file, scored once
  traces: null # the folder of traces that the table's column `record` points at
  trace_rate: null # samples a second, for traces that do not give it

split:
  scheme: stratified # kfold, repeated, holdout, monte_carlo, leave_one_out, leave_p_out, forward, by_site
  outer_folds: 5
  inner_folds: 3
  repeats: 2 # for repeated
  test_share: 0.2 # for holdout and monte_carlo
  leave_out: 10 # groups, for leave_p_out
  sampled_splits: 10 # for monte_carlo, leave_one_out and leave_p_out
  holdout: 0 # a share of the groups that is kept out of everything, and scored once
  independent_rows: false # true only if no two rows come from one subject
  shift_estimates: true # also estimate forward in time and by site, where the contract names them

tune:
  metric: balanced_accuracy # roc_auc, average_precision, log_loss
  preset: default # quick, default, thorough
  trials: null # for each family; null follows the preset
  time_limit: null # seconds
  sampler: tpe # random, grid
  families: [lightgbm, xgboost, catboost, extra_trees, kernel_ridge, logistic_regression]
  space: {} # your own choices, such as {svm: {C: [1, 10]}}
  imbalance: [none, weights, smote, oversample, undersample]
  preparation:
    scaling: auto # none, standard, minmax
    polynomial: false
    drop_correlated: null # such as 0.95
    selection: none # anova, rfe
  ensemble: blend # greedy, soft, hard, weighted, stacking, none
  winner: best # or ensemble, to ship it even if one family scores higher
  coverage: 0.9 # how often `plausible` holds the true class, for each class
  costs: {} # true class, then predicted class, then cost; other mistakes cost 1
  recall_floor: {} # one class and the recall that the decision rule aims for
  workers: null # null uses all cores
  scheduler: null # a Dask scheduler's address

evaluate:
  bootstrap: 1000
  subgroups: [] # columns to break the results down by
  compare: [] # columns that hold an existing score or reading, to set beside the model

register:
  name: fetal-health
  recall_floor: {} # classes and the recall below which a model is not promoted

log:
  retention_days: 730 # how long `serve --log` keeps a case; null keeps it for good
