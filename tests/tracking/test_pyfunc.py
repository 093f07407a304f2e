"""The stored model under MLflow's own loader and request handler. These fail if the parts that it replaces change."""

import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from support import made_table

from evenfold import EvenfoldClassifier
from evenfold.errors import RegistryError
from evenfold.models import storage

LONG = 2**53 + 1  # the first integer that a float cannot hold
TABLE = made_table().assign(smoker=np.resize([True, False], 450), device=np.resize([LONG, LONG - 1, 7], 450))
X = TABLE.drop(columns=["patient", "state"])
ROWS = json.loads(X.head(3).to_json(orient="records"))


@pytest.fixture(scope="module")
def fitted():
    tune = {"families": ["lightgbm", "xgboost"], "trials": 1, "ensemble": "soft", "winner": "ensemble"}
    features = X.astype({"smoker": str, "device": str})
    return EvenfoldClassifier(n_jobs=1, tune=tune).fit(features, TABLE["state"], TABLE["patient"]).predictor_


@pytest.fixture(scope="module")
def folder(fitted, tmp_path_factory):
    from evenfold.tracking.packaging import build_model

    base = tmp_path_factory.mktemp("pyfunc")
    storage.save(fitted, base / "model.pkl")
    build_model(base / "model", base / "model.pkl", "", demo=False, metrics={}, rows=450, groups=90, baseline={})
    return base / "model"


@pytest.fixture(scope="module")
def model(folder):
    import mlflow

    return mlflow.pyfunc.load_model(str(folder))


def post(model, body, kind="application/json"):
    from mlflow.pyfunc import scoring_server

    text = body if isinstance(body, str) else json.dumps(body)
    reply = scoring_server.invocations(text, kind, model, model.metadata.get_input_schema())
    return json.loads(reply.response, parse_constant=pytest.fail)["predictions"]


def test_a_frame_is_taken_with_the_types_that_pandas_gives_it(model, fitted):
    read = pd.read_csv(io.StringIO(TABLE.to_csv(index=False)), keep_default_na=False, na_values="")
    assert (read["age"].dtype, read["smoker"].dtype, read["device"].dtype) == (int, bool, int)
    expected = fitted.answer(dict(X.astype({"smoker": str, "device": str}).items()))
    for frame in (read, read.astype({"ward": "category"}), read.convert_dtypes()):
        assert model.predict(frame).drop(columns="model_version").to_dict("list") == expected
    assert list(model.predict(read[7:9]).index) == [7, 8]


def test_every_form_of_request_keeps_long_codes_the_word_none_and_the_case(model):
    rows = [
        ROWS[0] | {"ward": "None", "device": LONG + 2, "case_id": "007"},
        ROWS[1] | {"device": None, "case_id": None},
    ]
    frame = pd.DataFrame(rows, dtype=object)
    bodies = [
        {"dataframe_records": rows},
        {"dataframe_split": frame.to_dict("split")},
        {"instances": rows},
        {"inputs": frame.to_dict("list")},
    ]
    first, *others = [*(post(model, body) for body in bodies), post(model, frame.to_csv(index=False), "text/csv")]
    assert all(answers == first for answers in others)
    assert [answer["case_id"] for answer in first] == ["007", None]
    assert not [warning for warning in first[0]["warnings"] if warning.startswith("ward")]
    assert f"device: '{LONG + 2}' was not seen in training" in first[0]["warnings"]


def test_a_row_that_is_not_assessed_has_nulls_as_the_signature_says(model):
    assessed, far = post(model, {"dataframe_records": [ROWS[0], ROWS[0] | {"pulse": 1e6}]})
    assert (assessed["status"], far["status"]) == ("assessed", "not_assessed")
    outputs = model.metadata.get_output_schema()
    assert set(outputs.input_names()) == set(far)
    assert {name for name, value in far.items() if value is None} == set(outputs.optional_input_names())


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"dataframe_records": [ROWS[0] | {"pulse": True}]}, "true or false"),
        ({"dataframe_records": [{"pulse": 80}]}, "columns are missing"),
        ({"dataframe_records": [[1, 2]]}, "named columns"),
        ({"dataframe_split": {"columns": ["pulse"], "data": [[1, 2]]}}, "cannot be read"),
        ({"inputs": {name: [cell] for name, cell in ROWS[0].items()} | {"case_id": [1, 2]}}, "one value for each"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(model, body, words):
    from mlflow.exceptions import MlflowException

    with pytest.raises(MlflowException, match=words) as refused:
        post(model, body)
    assert refused.value.get_http_status_code() == 400


def test_the_command_line_reads_the_category_none(folder, tmp_path):
    import mlflow

    X.head(2).assign(ward="None").to_csv(tmp_path / "rows.csv", index=False)
    files = {"input_path": str(tmp_path / "rows.csv"), "output_path": str(tmp_path / "answers.json")}
    mlflow.models.predict(str(folder), content_type="csv", env_manager="local", **files)
    assert "ward: missing" not in (tmp_path / "answers.json").read_text()


@pytest.mark.filterwarnings("ignore")  # scikit-learn's, about a class that is only predicted
def test_mlflows_evaluator_counts_a_row_that_is_not_assessed_as_a_miss(model, tmp_path, monkeypatch):
    import mlflow

    rows = TABLE.assign(pulse=TABLE["pulse"].mask(TABLE.index < 45, 1e6))
    scored = rows.assign(prediction=model.predict(rows)["prediction"].fillna("not assessed"))
    monkeypatch.chdir(tmp_path)
    mlflow.set_tracking_uri(f"sqlite:///{tmp_path / 'mlflow.db'}")
    try:
        result = mlflow.models.evaluate(data=scored, targets="state", predictions="prediction", model_type="classifier")
    finally:
        mlflow.set_tracking_uri(None)
    assert result.metrics["accuracy_score"] == pytest.approx((scored["prediction"] == rows["state"]).mean())
    assert 0.6 < result.metrics["accuracy_score"] <= 0.9


def test_another_model_in_the_same_process_keeps_mlflows_checks(model):
    from mlflow import pyfunc
    from mlflow.exceptions import MlflowException
    from mlflow.types import ColSpec, Schema

    schema = Schema([ColSpec("double", "age")])
    with pytest.raises(MlflowException, match="Can not safely convert"):
        pyfunc._validate_prediction_input(X[["age"]], None, schema, None, "mlflow.sklearn")
    assert pyfunc.scoring_server.parse_csv_input(io.StringIO("age\n50"), schema=schema)["age"].dtype == float


def test_a_model_whose_risks_have_changed_refuses_to_load(folder, monkeypatch):
    import xgboost

    from evenfold.tracking.stored_model import StoredModel

    assert StoredModel(folder).guarded
    predict = xgboost.Booster.inplace_predict
    # As XGBoost 3.0 does, which reads only one of a later model's intercepts.
    monkeypatch.setattr(
        xgboost.Booster, "inplace_predict", lambda *given, **named: predict(*given, **named) + np.eye(3)[0]
    )
    with pytest.raises(RegistryError, match=r"fails its self-check.*requirements\.txt"):
        StoredModel(folder)


def test_the_image_has_openmp_and_the_requirements_fit_macos(folder, tmp_path):
    from mlflow.models.flavor_backend_registry import get_flavor_backend
    from packaging.requirements import Requirement

    copy = str(shutil.copytree(folder, tmp_path / "model"))
    get_flavor_backend(copy, docker_build=True, env_manager="local").generate_dockerfile(copy, tmp_path / "image")
    assert "libgomp1" in (tmp_path / "image/Dockerfile").read_text()
    pins = [Requirement(line) for line in (folder / "requirements.txt").read_text().splitlines()]
    for platform, expected in {"darwin": ["xgboost"], "linux": ["xgboost-cpu"]}.items():
        chosen = [pin.name for pin in pins if pin.marker and pin.marker.evaluate({"sys_platform": platform})]
        assert chosen == expected
