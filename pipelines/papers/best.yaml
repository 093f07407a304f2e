title: Evenfold's default beside the best of the studies
assumed:
  - All lines share the same stratified 5-fold splits, and fit every step inside the folds. Here "reproduced" only means
    split by row.
  - Evenfold has its seven derived features and its decision rule, which gives up accuracy for balanced accuracy.
  - Each study is represented by the models that it puts first, or that did best by patient in its own tables.
common: {seeds: 2}
models:
  Evenfold's default: {family: evenfold}
  "A: LightGBM": {family: lightgbm, imbalance: smote, drop: [Mean]}
  "A: gradient boosting": {family: gradient_boosting, imbalance: smote, drop: [Mean]}
  "B: XGBoost": &b {family: xgboost, imbalance: weights, preparation: {scaling: minmax, polynomial: true}}
  "B: random forest": {<<: *b, family: random_forest}
  "B: gradient boosting": {<<: *b, family: gradient_boosting, params: {max_features: 0.1}}
  "B: stacking": {ensemble: stacking, members: ["B: random forest", "B: gradient boosting", "B: XGBoost"]}
  "C: 6 layers": {family: deep_perceptron, params: {layers: 6}, imbalance: smote, preparation: {scaling: standard}}
  "D: gradient boosting": {family: gradient_boosting, imbalance: oversample, preparation: {scaling: standard}}
  "E: random forest":
    family: random_forest
    params: {n_estimators: 300, max_depth: 20, min_samples_split: 5, min_samples_leaf: 2, max_features: sqrt}
    preparation: {scaling: standard, selection: rfe}
    keep_features: 10
tables:
  - title: On the same folds
    metrics: [balanced_accuracy, accuracy]
    columns: {5-fold: {}}
    paired: models
