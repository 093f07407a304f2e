title: A deep perceptron
assumed:
  - The widths fall from 232 to 24, which gives five layers the stated 51,000 parameters. The networks use ReLU,
    dropout of 0.2, Adam at 0.005 and batches of 128, and stop after 10 epochs without a lower validation loss.
  - The other models have their libraries' default settings.
  - Scaling is standardisation. It and SMOTE are fitted on the training rows, and the splits are stratified.
  - The headline figures are taken to be the six-layer network's, and "with preparation" to mean both steps.
  - The figures by depth and by scheme are with scaling alone.
common: {split: {scheme: holdout}, seeds: 3}
models:
  1 layer: {family: deep_perceptron, params: {layers: 1}}
  2 layers: {family: deep_perceptron, params: {layers: 2}}
  3 layers: {family: deep_perceptron, params: {layers: 3}}
  4 layers: {family: deep_perceptron, params: {layers: 4}}
  5 layers: {family: deep_perceptron, params: {layers: 5}}
  6 layers: {family: deep_perceptron, params: {layers: 6}}
  7 layers: {family: deep_perceptron, params: {layers: 7}}
  Random forest: {family: random_forest}
  XGBoost: {family: xgboost}
  Logistic regression: {family: logistic_regression}
  k-NN: {family: knn}
  Decision tree: {family: decision_tree}
tables:
  - title: Four preparations
    models: [6 layers, Random forest, XGBoost, Logistic regression, k-NN, Decision tree]
    columns:
      None: {}
      Scaling: &scaled {preparation: {scaling: standard}}
      SMOTE: {imbalance: smote}
      Both: {<<: *scaled, imbalance: smote}
    published: {6 layers: [96, null, null, 97]}
  - title: Training, validation and test rows
    note: Validation rows are drawn by row from the training rows, so only the honest test rows are new patients.
    models: [5 layers, 6 layers]
    common: *scaled
    metrics: [accuracy, f1_macro]
    columns: {Training: {scored: training}, Validation: {scored: validation}, Test: {}}
    published:
      5 layers: [null, null, null, 91.33, null, 89.95]
      6 layers: [98.90, null, 94.82, null, 92.96, null]
  - title: The other depths
    models: [1 layer, 2 layers, 3 layers, 4 layers, 7 layers]
    common: *scaled
    metrics: [accuracy, f1_macro]
    columns: {Test: {}}
  - title: Other schemes
    note: Leave-one-out is stood in for by leaving out 50 rows at a time, which tests far more rows for the same time.
    models: [6 layers]
    common: {<<: *scaled, seeds: 2}
    columns:
      5-fold: {split: {scheme: stratified}}
      10-fold: {split: {scheme: stratified, outer_folds: 10}, most_splits: 5}
      Leave-one-out: {split: {scheme: leave_p_out, leave_out: 50}, most_splits: 5}
  - title: SMOTE before the split
    models: [6 layers]
    protocols: [reproduced]
    columns:
      Both: {<<: *scaled, imbalance: smote, before_split: [scaling, resampling]}
