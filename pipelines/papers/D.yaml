title: Seven validation schemes, after oversampling
assumed:
  - The models have scikit-learn's default settings, and the vote averages its two members' probabilities.
  - '"No CV", the holdout and each Monte Carlo split are stratified 80/20 splits, so the first two are the same. The
    first seed is the study''s, but the splitter is Evenfold''s.'
  - Every scheme splits the whole oversampled table, so the reproduced figures are on equally common classes. The honest
    ones are on the real mix.
  - By patient, leave-one-out leaves out a patient, and leave-P-out as many patients as hold about 1,000 rows.
common:
  imbalance: oversample
  preparation: {scaling: standard}
  before_split: [scaling, resampling]
  split: {scheme: holdout}
  seeds: [10, 11]
models:
  Decision tree: {family: decision_tree}
  Random forest: {family: random_forest}
  k-NN: {family: knn}
  Gaussian naive Bayes: {family: naive_bayes}
  AdaBoost: {family: adaboost}
  Gradient boosting: {family: gradient_boosting}
  SVC: {family: svm}
  Vote: {ensemble: soft, members: [k-NN, Gradient boosting]}
  Feed-forward network: {family: feed_forward}
slow: [Random forest, AdaBoost, Gradient boosting, SVC, Vote, Feed-forward network]
tables:
  - title: The study's table
    note: For all but the tree, k-NN and naive Bayes, leave-one-out is stood in for by leaving out 50 rows at a time, which
      tests far more rows for the same time.
    columns:
      No CV: {}
      10-fold: {split: {scheme: kfold, outer_folds: 10}, if_slow: {most_splits: 4}}
      Stratified: {split: {scheme: stratified}}
      Holdout: {}
      Leave-P-out: {split: {scheme: leave_p_out, leave_out: 1000}, most_splits: 1}
      Leave-one-out:
        split: {scheme: leave_one_out, sampled_splits: 176}
        most_splits: 88
        if_slow: {split: {scheme: leave_p_out, leave_out: 50}, most_splits: 4}
      Repeated: {split: {scheme: repeated, outer_folds: 2, repeats: 2}}
      Monte Carlo: {split: {scheme: monte_carlo, sampled_splits: 5}, if_slow: {most_splits: 3}}
    published:
      Decision tree: [92, 96, 95, 93, 72, 99, 93, 95]
      Random forest: [95, 96, 95, 94, 75, 99, 94, 94]
      k-NN: [91, 92, 92, 91, 71, 99, 90, 91]
      Gaussian naive Bayes: [71, 81, 86, 85, 78, 73, 84, 74]
      AdaBoost: [92, 93, 91, 91, 86, 90, 91, 92]
      Gradient boosting: [96, 99, 99, 96, 99, 99, 99, 99]
      SVC: [89, 94, 92, 89, 88, 92, 93, 94]
      Vote: [93, 98, 98, 93, 97, 98, 99, 99]
      Feed-forward network: [79, 81, 78, 79, 70, 90, 79, 80]
  - title: One leak at a time, on the 80/20 split
    models: [Decision tree, Random forest, k-NN, Gradient boosting, Vote]
    protocols: [reproduced]
    columns:
      None: {before_split: []}
      Scaling first: {before_split: [scaling]}
      Oversampling first: {before_split: [resampling]}
      Pattern columns: {before_split: [], pattern_columns: true}
      Scoring the training rows: {before_split: [], scored: training}
  - title: Larger gradient boosting, with oversampling first
    models: [Gradient boosting]
    protocols: [reproduced]
    columns:
      Depth 6: {params: {max_depth: 6}}
      Learning rate 0.5: {params: {learning_rate: 0.5}}
