title: Nine models, with and without SMOTE
assumed:
  - The classical models have their libraries' default settings and unscaled inputs; the network's are standardised.
  - The network is trained with Adam. Under SMOTE, its validation rows are drawn after resampling.
  - Both kinds of split are stratified.
common: {drop: [Mean], seeds: 3}
models:
  CatBoost: {family: catboost}
  Decision tree: {family: decision_tree}
  Extra trees: {family: extra_trees}
  Gradient boosting: {family: gradient_boosting}
  k-NN: {family: knn}
  LightGBM: {family: lightgbm}
  Random forest: {family: random_forest}
  SVM: {family: svm}
  Neural network: {family: two_layer_network, preparation: {scaling: standard}}
slow: [CatBoost, Gradient boosting]
tables:
  - title: The study's table
    metrics: [accuracy, balanced_accuracy]
    columns:
      80/20: {split: {scheme: holdout}}
      CV + SMOTE: {imbalance: smote, if_slow: {seeds: 2}}
    published:
      CatBoost: [95.25, 89.67, 94.97, 91.00]
      Decision tree: [90.55, 79.68, 88.33, 84.13]
      Extra trees: [93.04, 83.91, 93.74, 87.88]
      Gradient boosting: [94.64, 89.42, 93.84, 91.04]
      k-NN: [89.46, 76.76, 86.36, 83.32]
      LightGBM: [95.67, 90.93, 95.16, 91.34]
      Random forest: [94.31, 87.14, 93.70, 89.19]
      SVM: [87.86, 74.48, 83.40, 82.01]
      Neural network: [91.08, 81.07, 91.08, 85.06]
  - title: Standardised inputs
    models: [k-NN, SVM]
    protocols: [reproduced]
    metrics: [accuracy, balanced_accuracy]
    common: {preparation: {scaling: standard}}
    columns:
      80/20: {split: {scheme: holdout}}
      CV + SMOTE: {imbalance: smote}
