import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CLASSES, made_table

from evenfold.web.limits import MOST_ROWS

ROW = {"pulse": 80.5, "pressure": 110, "lactate": None, "age": 50, "ward": "east"}
NAMES, VALUES = list(ROW), list(ROW.values())
HEADER = ",".join(NAMES)
JSON, CSV = {"content-type": "application/json"}, {"content-type": "text/csv"}


def records_of(rows):
    return json.loads(made_table(3, patients=rows // 5).to_json(orient="records"))


@pytest.fixture(scope="module")
def standard(server):
    with server.project.mlflow_serving() as url:
        yield url


@pytest.fixture
def both(server, standard):
    """Posts one request to this server and to `mlflow models serve`."""
    return lambda **request: [
        server.client.post(f"{url}/invocations", **request).raise_for_status().json() for url in (server.url, standard)
    ]


@pytest.mark.parametrize("rows", [5, 600], ids=["inline", "in a worker"])
def test_every_form_gets_the_answer_of_mlflow_models_serve(both, rows):
    records = records_of(rows)
    for record, ward in zip(records, [None, "None", 7, True, "Zoë: 1"], strict=False):
        record["ward"] = ward
    columns = {name: [record[name] for record in records] for name in reversed(records[0])}
    bodies = [
        {"dataframe_records": records},
        {"dataframe_split": {"columns": list(records[0]), "data": [list(record.values()) for record in records]}},
        *({form: data} for form in ("instances", "inputs") for data in (records, columns)),
    ]
    answers = [answer for body in bodies for answer in both(json=body)]
    assert all(answer == answers[0] for answer in answers)
    predictions = answers[0]["predictions"]
    assert len(predictions) == rows and {row["model_version"] for row in predictions} == {"1"}
    wards = [
        [said.partition(", and")[0] for said in row["warnings"] if said.startswith("ward")] for row in predictions[:3]
    ]
    assert wards == [["ward: missing"], [], ["ward: '7' was not seen in training"]]

    table = made_table(3, patients=rows // 5)
    ours, theirs = both(content=table.to_csv(index=False), headers=CSV)
    assert ours == theirs and len(ours["predictions"]) == rows


def test_one_row_of_single_values(both):
    ours, theirs = both(json={"inputs": ROW})
    assert ours == theirs == both(json={"instances": [ROW]})[0]


@pytest.mark.parametrize("method", ["shap", "lime"])
def test_explanations_are_the_same_too(both, method):
    if method == "lime":
        pytest.importorskip("lime")
    ours, theirs = both(json={"dataframe_records": [ROW, ROW | {"pulse": 100}], "params": {"explain": method}})
    assert ours == theirs
    assert list(ours["predictions"][1]["explanation"]["contributions"]) == NAMES


def test_the_word_none_in_csv_is_a_category_and_an_empty_field_a_gap(both):
    ours, theirs = both(content=f"{HEADER}\n80,110,2,50,None\n80,110,2,50,\n", headers=CSV)
    assert ours == theirs and [answer["warnings"] for answer in theirs["predictions"]] == [[], ["ward: missing"]]


def test_where_else_the_servers_differ(server, standard):
    def statuses(body):
        urls = (f"{url}/invocations" for url in (server.url, standard))
        return [server.client.post(url, content=body, headers=JSON).status_code for url in urls]

    some_keys = json.dumps({"dataframe_records": [ROW, {"pulse": 80}]})
    for body in (one(pulse=float("nan")), one().replace('"age"', '"age": 1, "age"'), some_keys):
        assert statuses(body) == [400, 200]
    assert statuses(one(pulse="?")) == [200, 200] and statuses(one(pulse=True)) == [400, 400]


def one(**changes):
    return json.dumps({"dataframe_records": [ROW | changes]})


def split(columns, *rows):
    return json.dumps({"dataframe_split": {"columns": columns, "data": rows}})


MALFORMED = {
    "not valid JSON": [b"", "{", b'{"inputs": "\xff"}', one().replace("80.5", "1e999"), "[" * 100_000],
    "no NaN or Infinity": [one(pulse=float(word)) for word in ("nan", "inf", "-inf")],
    "exactly one of the keys": ["[]", "null", "{}", json.dumps({"inputs": ROW, "instances": [ROW]})],
    "must be a list of objects": ['{"instances": [[1, 2]]}', '{"dataframe_records": {}}', '{"inputs": 3}'],
    "no rows": ['{"dataframe_records": []}', split(NAMES), json.dumps({"inputs": {name: [] for name in NAMES}})],
    "Row 2 lacks the key pressure": [json.dumps({"instances": [ROW, {"pulse": 1}]})],
    "columns are missing: ward": [split(NAMES[:-1], VALUES[:-1]), one().replace("ward", "Ward")],
    "'age' stands more than once": [split([*NAMES, "age"], [*VALUES, 1]), one().replace('"age"', '"age": 1, "age"')],
    "Row 2 has 4 values": [split(NAMES, VALUES, VALUES[1:])],
    "age has 2 values": [json.dumps({"inputs": ROW | {"age": [1, 2]}})],
    "keys columns and data": ['{"dataframe_split": {"data": [[1]]}}', '{"dataframe_split": []}'],
    "list of names": [split([["a"]], [1])],
    "list of rows": [split(NAMES, "abcde")],
    "must be a whole number, or printable text": [one(case_id=[1]), one(case_id=True), one(case_id="x" * 201)],
    "case_id needs a value for each": [json.dumps({"inputs": ROW | {"case_id": [1, 2]}})],
    "true or false": [one(pulse=True)],
    "'fast' is not a number": [one(pulse="fast")],
    "infinite": [one(pulse="inf")],
    "nested": [one(ward={"a": 1}), one(pulse=[1]), one().replace("80.5", "[" * 1015 + "]" * 1015)],
    "no value in any column": [one(**dict.fromkeys(NAMES))],
    "params must be": [json.dumps({"inputs": ROW, "params": params}) for params in ({"explian": "shap"}, 1)],
    "explain must be one of": [json.dumps({"inputs": ROW, "params": {"explain": "magic"}})],
    "can be explained at once": [json.dumps({"inputs": [ROW] * 1001, "params": {"explain": "shap"}})],
}
MALFORMED_CSV = {
    "no rows": ["", HEADER],
    "Row 1 has 6 values": [f"{HEADER}\n80,5,110,2,50,east"],
    "'age' stands more than once": [f"{HEADER},age\n80,110,2,50,east,1"],
    "not valid CSV": [b"\xff\xfe", f'{HEADER}\n80,110,2,50,"east\n'],
}


@pytest.mark.parametrize(
    ("headers", "cause", "bodies"),
    [pytest.param(JSON, *case, id=case[0]) for case in MALFORMED.items()]
    + [pytest.param(CSV, *case, id=f"CSV {case[0]}") for case in MALFORMED_CSV.items()],
)
def test_malformed_input_is_refused_with_its_cause(server, headers, cause, bodies):
    for body in bodies:
        response = server.client.post("/invocations", content=body, headers=headers)
        assert (response.status_code, response.json()["error_code"]) == (400, "BAD_REQUEST")
        assert cause in response.json()["message"]


@pytest.mark.parametrize("kind", [None, "text/plain", "application/json; charset=latin-1"])
def test_other_content_types_are_refused(server, kind):
    response = server.client.post("/invocations", content=one(), headers={"content-type": kind} if kind else {})
    assert response.status_code == 415 and "application/json or text/csv" in response.text


def test_a_case_id_comes_back_in_every_form(server):
    def ids(**request):
        answers = server.client.post("/invocations", **request).raise_for_status().json()["predictions"]
        return [answer.get("case_id", "absent") for answer in answers]

    assert ids(json={"instances": [ROW | {"case_id": "007"}, ROW, ROW | {"case_id": 8}]}) == ["007", None, 8]
    assert ids(json={"inputs": ROW | {"case_id": "a:1"}}) == ["a:1"]
    assert ids(content=split([*NAMES, "case_id"], [*VALUES, 9]), headers=JSON) == [9]
    assert ids(content=f"case_id,{HEADER}\n007,80,110,2,50,east", headers=CSV) == ["007"]
    assert ids(json={"inputs": ROW}) == ["absent"]


def test_too_many_rows_are_refused(server):
    body = f"{HEADER}\n" + "80,110,2,50,east\n" * (MOST_ROWS + 1)
    response = server.client.post("/invocations", content=body, headers=CSV)
    assert response.status_code == 413 and "100,000 rows" in response.text


cells = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
keys = st.sampled_from([*NAMES, "columns", "data", "explain"])
anything = st.recursive(cells, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner), max_leaves=8)
spoiled = st.lists(st.dictionaries(keys, cells, max_size=2).map(lambda changes: ROW | changes), min_size=1, max_size=3)


@pytest.mark.parametrize("form", ["dataframe_records", "dataframe_split", "instances", "inputs"])
@given(data=anything | spoiled)
def test_any_json_gets_risks_or_a_400(server, form, data):
    response = server.client.post("/invocations", content=json.dumps({form: data}), headers=JSON)
    assert response.status_code in (200, 400)
    for row in response.json()["predictions"] if response.is_success else ():
        risks = [row[f"probability_{name}"] for name in CLASSES]
        assert risks == [None] * 3 if row["status"] == "not_assessed" else sum(risks) == pytest.approx(1)
