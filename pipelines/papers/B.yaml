title: Ensembles on polynomial features
assumed:
  - The models have their libraries' default settings, except that gradient boosting tries a tenth of the 252 columns
    at each split, which costs a tenth of the time.
  - Scaling is fitted on the training rows, and the splits are stratified.
  - The claims are shown under both schemes. That of "above 99%" on 100 rows a class names no model, so it is not shown.
  - The reproduced figures thin the table to 100 rows a class before the split; the honest ones thin the training rows.
  - The stack and the vote join the three tree models, and learn how to from two folds inside the training rows.
common:
  imbalance: weights
  preparation: {scaling: minmax, polynomial: true}
  split: {scheme: holdout, test_share: 0.25}
  seeds: 3
models:
  Logistic regression: {family: logistic_regression}
  Random forest: {family: random_forest}
  Gradient boosting: {family: gradient_boosting, params: {max_features: 0.1}}
  XGBoost: {family: xgboost}
  Stacking: {ensemble: stacking, members: [Random forest, Gradient boosting, XGBoost]}
  Weighted vote: {ensemble: weighted, members: [Random forest, Gradient boosting, XGBoost]}
slow: [Stacking, Weighted vote]
tables:
  - title: The study's claims
    columns:
      75/25: {}
      10-fold: {split: {scheme: stratified, outer_folds: 10}, seeds: 2, if_slow: {most_splits: 3}}
      100 rows a class: {rows_per_class: 100, before_split: [resampling]}
    published:
      Logistic regression: [99, 99, null]
      Random forest: [99, 99, null]
      Gradient boosting: [100, 100, null]
      XGBoost: [100, 100, null]
  - title: One leak at a time, on the 75/25 split
    models: [Logistic regression, Random forest, Gradient boosting, XGBoost]
    protocols: [reproduced]
    columns:
      None: {}
      Scaling first: {before_split: [scaling]}
      Oversampling first: {imbalance: oversample, before_split: [resampling]}
      Pattern columns: {pattern_columns: true}
      Pattern columns, 100 a class: {pattern_columns: true, rows_per_class: 100, before_split: [resampling]}
      Scoring the training rows: {scored: training}
      Scoring the training rows, 100 a class: {scored: training, rows_per_class: 100, before_split: [resampling]}
