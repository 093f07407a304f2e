title: Feature selection and a grid search
assumed:
  - Scaling and selection are fitted on the training rows, and 10 features are kept.
  - The SVM and the forest have the settings that the study found best. It chose them on these same rows, so even the
    honest figures of those two lines may lean high; the searched lines choose inside each training set.
  - The search is the pipeline's, which ranks by class-balanced log loss and drops a point after a poor first fold. It
    tries the SVM's whole grid, and 3 of the forest's 288 points.
common:
  preparation: {scaling: standard}
  split: {scheme: holdout}
  seeds: 5
models:
  Logistic regression: {family: logistic_regression, params: {max_iter: 1000}}
  SVM: {family: svm, params: {C: 10, gamma: 0.01}}
  Random forest:
    family: random_forest
    params: {n_estimators: 300, max_depth: 20, min_samples_split: 5, min_samples_leaf: 2, max_features: sqrt}
  Searched SVM: {family: svm, seeds: 2, grid: {C: [0.1, 1, 10, 100], gamma: [0.001, 0.01, 0.1, scale]}}
  Searched forest:
    family: random_forest
    seeds: 2
    trials: 3
    grid:
      n_estimators: [100, 200, 300, 500]
      max_depth: [null, 10, 20, 30]
      min_samples_split: [2, 5, 10]
      min_samples_leaf: [1, 2, 4]
      max_features: [sqrt, log2]
tables:
  - title: The study's table
    metrics: [accuracy, f1_macro]
    columns:
      All features: {}
      ANOVA: {preparation: {selection: anova}, keep_features: 10}
      Elimination: &elimination {preparation: {selection: rfe}, keep_features: 10}
    published: {Random forest: [92.72, 86, null, null, 93.19, 87]}
  - title: How far one 80/20 split can stray
    models: [Random forest]
    protocols: [reproduced]
    metrics: [accuracy, f1_macro]
    common: {seeds: 40}
    columns: {All features: {}, Elimination: *elimination}
    spread: true
  - title: The forest's gain, under repeated 5-fold CV
    models: [Random forest]
    common: {split: {scheme: stratified}, seeds: 2}
    columns: {Elimination: *elimination, All features: {}}
    paired: columns
