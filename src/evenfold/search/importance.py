"""Which hyperparameters mattered, from Optuna, for trials that are pooled over several studies."""

import optuna
import pandas as pd
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution
from optuna.importance import MeanDecreaseImpurityImportanceEvaluator


def hyperparameter_importances(params: pd.DataFrame, losses: pd.Series) -> dict[str, float]:
    """Shares that add up to one, largest first. `params` has a row for each trial."""
    params = params.astype(dict.fromkeys(params.select_dtypes(exclude="number"), "str")).dropna(axis=1)
    varied = params.loc[:, params.nunique() > 1]
    space = {str(name): _distribution(values) for name, values in varied.items()}
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study()
    for values, loss in zip(varied.to_dict("records"), losses, strict=True):
        study.add_trial(optuna.trial.create_trial(params=values, distributions=space, value=loss))
    evaluator = MeanDecreaseImpurityImportanceEvaluator(n_trees=16, seed=0)
    return optuna.importance.get_param_importances(study, evaluator=evaluator)


def _distribution(values: pd.Series) -> BaseDistribution:
    if values.dtype.kind in "fiu":
        return FloatDistribution(values.min(), values.max())
    return CategoricalDistribution(values.unique().tolist())
