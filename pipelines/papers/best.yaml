title: Evenfold's default beside the best of the studies
assumed:
  - All lines share the same stratified 5-fold splits, and fit every step inside the folds. Here "reproduced" only means
    split by row.
  - Evenfold has its seven derived features and its decision rule, which gives up accuracy for balanced accuracy.
  - Each study is represented by the model that it puts first, and study A also by its two runners-up.
common: {seeds: [0, 1]}
models:
  Evenfold's default: {family: evenfold}
  "A: LightGBM": {family: lightgbm, imbalance: smote, drop: [Mean]}
  "A: gradient boosting": {family: gradient_boosting, imbalance: smote, drop: [Mean]}
  "A: CatBoost": {family: catboost, imbalance: smote, drop: [Mean]}
  "B: XGBoost": {family: xgboost, imbalance: weights, preparation: {scaling: minmax, polynomial: true}}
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
