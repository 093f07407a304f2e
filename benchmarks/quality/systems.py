"""The systems under test. Each imports its libraries, then returns a function that fits on one core.

A fit returns a function from test rows to {set-up: (probabilities, predictions)}.
"""

import tempfile
from functools import partial

import numpy as np
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, StratifiedKFold, cross_val_score
from sklearn.utils.class_weight import compute_sample_weight

SMALL_TABLE = 3000
MOST_SVM_ROWS = 4000
FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)


def evenfold(table, name="evenfold", preset="default", derived=True):
    import catboost  # noqa: F401 - imported here so that the clock leaves imports out, as it does for the peers
    import imblearn.over_sampling  # noqa: F401
    import lightgbm  # noqa: F401
    import xgboost  # noqa: F401

    from evenfold import EvenfoldClassifier

    def fit(X, y, groups):
        contract = "ctg" if derived and table.startswith("ctg") else None
        model = EvenfoldClassifier(contract=contract, preset=preset, random_state=0, n_jobs=1)
        model.fit(X, y + 1, groups=groups)

        def answer(test):
            # `predict` gives every row a class, as the peers do. The pipeline counts one not assessed as a miss.
            risks, predictions = model.predict_proba(test), model.predict(test) - 1
            assessed = model.answer(test)["prediction"].notna()
            return {name: (risks, predictions), f"{name}-strict": (risks, np.where(assessed, predictions, -1))}

        return answer

    return fit


def plain_lightgbm(table):
    from lightgbm import LGBMClassifier, early_stopping

    settings = {"class_weight": "balanced", "learning_rate": 0.05, "colsample_bytree": 0.7, "min_child_samples": 10}
    booster = partial(LGBMClassifier, **settings, n_jobs=1, verbose=-1, random_state=0)

    def fit(X, y, groups):
        train, stop = next(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))
        first = booster(n_estimators=1000).fit(
            X.iloc[train],
            y[train],
            eval_set=[(X.iloc[stop], y[stop])],
            eval_sample_weight=[compute_sample_weight("balanced", y[stop])],
            callbacks=[early_stopping(30, verbose=False)],
        )
        model = booster(n_estimators=first.best_iteration_).fit(X, y)
        return lambda test: {"lightgbm": (model.predict_proba(test), model.predict(test))}

    return fit


def plain_svm(table):
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler
    from sklearn.svm import SVC

    from evenfold.models.resampling import thin_large_classes

    def fit(X, y, groups):
        # Its time is quadratic in the rows, so a large table loses rows of its largest classes.
        rows = thin_large_classes(y, MOST_SVM_ROWS, 0)
        one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=20, sparse_output=False)
        columns = make_column_transformer(
            (one_hot, make_column_selector(dtype_include="category")),
            remainder=make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
        )
        search = GridSearchCV(
            SVC(class_weight="balanced"), {"C": [0.3, 3, 30, 300]}, scoring="balanced_accuracy", cv=FOLDS
        )
        model = make_pipeline(columns, search).fit(X.iloc[rows], y[rows])

        def answer(test):
            predictions = model.predict(test)
            return {"svm": (np.eye(y.max() + 1)[predictions], predictions)}  # it gives no probabilities

        return answer

    return fit


def flaml(table):
    from flaml import AutoML
    from sklearn.metrics import balanced_accuracy_score

    def balanced_error(X_val, y_val, estimator, *_, **__):
        return 1 - balanced_accuracy_score(y_val, estimator.predict(X_val)), {}

    def fit(X, y, groups):
        model = AutoML()
        # FLAML's split by group is not stratified, so it is used only where groups hold several rows.
        grouped = {"groups": groups, "split_type": "group"} if len(set(groups)) < 0.8 * len(y) else {}
        seconds = 30 if table.startswith("ctg") else 20
        model.fit(X, y, metric=balanced_error, time_budget=seconds, n_jobs=1, seed=0, verbose=0, **grouped)

        def answer(test):
            p = model.predict_proba(test)
            return {"flaml": (p, p.argmax(1)), "flaml-expert": (p, (p / np.bincount(y)).argmax(1))}

        return answer

    return fit


def autogluon(table, expert=False):
    import catboost  # noqa: F401
    import lightgbm  # noqa: F401
    import torch  # noqa: F401
    import xgboost  # noqa: F401
    from autogluon.tabular import TabularPredictor

    def fit(X, y, groups):
        train, options = X.assign(target=y), {}
        if expert:
            options["sample_weight"] = "balance_weight"
        # Bagging a large table within the limit would starve its models.
        if expert and len(y) < SMALL_TABLE and len(set(groups)) < 0.8 * len(y):
            options["groups"], train["bag"] = "bag", 0
            for bag, (_, rows) in enumerate(StratifiedGroupKFold(5).split(X, y, groups)):
                train.iloc[rows, -1] = bag
        folder = tempfile.TemporaryDirectory()
        model = TabularPredictor(
            "target",
            problem_type="binary" if y.max() == 1 else "multiclass",
            eval_metric="balanced_accuracy",
            path=folder.name,
            verbosity=0,
            learner_kwargs={"label_count_threshold": 1},  # or it would drop the rarest classes
            **options,
        )
        seconds = 60 if table.startswith("ctg") else 20
        model.fit(
            train,
            time_limit=seconds,
            num_cpus=1,
            ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        )

        def answer(test):
            with folder:
                found = model.predict_proba(test).to_numpy(), model.predict(test).to_numpy()
            return {"autogluon-expert" if expert else "autogluon": found}

        return answer

    return fit


def textbook(table):
    import optuna
    from catboost import CatBoostClassifier
    from imblearn.over_sampling import SMOTE
    from imblearn.pipeline import make_pipeline
    from lightgbm import LGBMClassifier
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.preprocessing import OrdinalEncoder
    from xgboost import XGBClassifier

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    boosters = [
        (partial(LGBMClassifier, n_jobs=1, verbose=-1), "num_leaves", 8, 128),
        (partial(XGBClassifier, n_jobs=1), "max_depth", 3, 10),
        (partial(CatBoostClassifier, thread_count=1, verbose=0, allow_writing_files=False), "depth", 4, 8),
    ]

    def pipeline(booster, y, params):
        codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
        categories = make_column_selector(dtype_include="category")
        neighbours = int(np.clip(np.bincount(y).min() * 2 // 3 - 1, 1, 5))
        return make_pipeline(
            make_column_transformer((codes, categories), remainder="passthrough"),
            SimpleImputer(strategy="median"),
            SMOTE(k_neighbors=neighbours, random_state=0),
            booster(**params),
        )

    def objective(X, y, booster, size, low, high, trial):
        trial.suggest_int("n_estimators", 100, 500)
        trial.suggest_float("learning_rate", 0.01, 0.3, log=True)
        trial.suggest_int(size, low, high)
        model = pipeline(booster, y, trial.params)
        return cross_val_score(model, X, y, cv=FOLDS, scoring="balanced_accuracy").mean()

    def fit(X, y, groups):
        found = []
        for booster, *size in boosters:
            study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
            study.optimize(partial(objective, X, y, booster, *size), n_trials=20)
            found.append((study.best_value, pipeline(booster, y, study.best_params)))
        model = max(found, key=lambda pair: pair[0])[1].fit(X, y)
        return lambda test: {"textbook": (model.predict_proba(test), model.predict(test).ravel())}

    return fit


SYSTEMS = {
    "evenfold": evenfold,
    "evenfold-quick": partial(evenfold, name="evenfold-quick", preset="quick"),
    "evenfold-thorough": partial(evenfold, name="evenfold-thorough", preset="thorough"),
    "evenfold-plain": partial(evenfold, name="evenfold-plain", derived=False),
    "lightgbm": plain_lightgbm,
    "svm": plain_svm,
    "flaml": flaml,
    "autogluon": autogluon,
    "autogluon-expert": partial(autogluon, expert=True),
    "textbook": textbook,
}
IN_PEER_ENVIRONMENT = {"flaml", "autogluon", "autogluon-expert"}
