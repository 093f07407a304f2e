import asyncio
import gzip
import http.client
import io
import json
import re
import time

import httpx
import pandas as pd
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families
from support import CLASSES, made_table, wait_until

from evenfold.web.limits import MOST_BYTES, MOST_ROWS
from evenfold.web.metrics import Observer

ROW = {"pulse": 80.5, "pressure": 110, "lactate": 2.5, "age": 50, "ward": "east"}


def counted(server, name, **labels):
    families = text_string_to_metric_families(server.client.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return sum(sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items())


def test_metrics_count_requests_and_rows(server):
    def counts():
        requests = [counted(server, "evenfold_requests_total", route="/invocations", status=s) for s in ("200", "400")]
        return pd.Series([*requests, counted(server, "evenfold_predictions_total", version="1")])

    before = counts()
    for rows in (3, 500, 0):
        server.client.post("/invocations", json={"instances": [ROW] * rows})
    assert list(counts() - before) == [2, 1, 503]
    assert counted(server, "evenfold_predictions_total", status="assessed") >= 503
    abstained = counted(server, "evenfold_predictions_total", status="not_assessed", prediction="")
    server.client.post("/invocations", json={"inputs": ROW | {"pulse": 900}})
    assert counted(server, "evenfold_predictions_total", status="not_assessed", prediction="") == abstained + 1
    assert counted(server, "evenfold_model_info", version="1") == 1


def test_the_openapi_example_is_a_request_that_works(server):
    operation = server.client.get("/openapi.json").json()["paths"]["/invocations"]["post"]
    example = operation["requestBody"]["content"]["application/json"]["example"]
    (answer,) = server.client.post("/invocations", json=example).json()["predictions"]
    schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
    assert {*answer, "explanation", "case_id"} == set(schema["properties"]["predictions"]["items"]["properties"])


def test_a_body_that_is_too_large_is_refused_before_it_is_sent(server):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)
    connection.request("POST", "/page/file", headers={"content-length": str(MOST_BYTES + 1)})
    assert connection.getresponse().status == 413
    connection.close()
    without_length = (b" " * 1_000_000 for _ in range(MOST_BYTES // 1_000_000 + 1))
    response = server.client.post("/invocations", content=without_length, headers={"content-type": "text/csv"})
    assert response.status_code == 413 and "32 MB" in response.text


def test_an_upload_is_listed_by_urgency_and_saved_as_predict_saves_it(server, tmp_path):
    table = made_table(4, patients=30).astype({"pulse": object})
    table.loc[3, "pulse"], table.loc[4, "patient"] = "fast", "=1+1"
    table.to_csv(tmp_path / "new.csv", index=False)
    reply = server.client.post("/page/file", content=(tmp_path / "new.csv").read_bytes()).json()
    places = [[CLASSES[0], None, *CLASSES[1:]].index(row["prediction"]) for row in reply["rows"]]
    assert len(places) == 150 and places == sorted(places, reverse=True) and set(places) == {0, 1, 2, 3}
    risks = [row["risks"][-1] for row in reply["rows"] if row["prediction"] == CLASSES[0]]
    assert risks == sorted(risks, reverse=True)
    (bad,) = (row for row in reply["rows"] if "problems" in row)
    assert (bad["row"], bad["prediction"], list(bad["problems"])) == (5, None, ["pulse"])
    server.project.evenfold("predict", tmp_path / "new.csv", "-o", tmp_path / "scored.csv")
    assert reply["csv"] == (tmp_path / "scored.csv").read_text() and "'=1+1" in reply["csv"]


@pytest.mark.parametrize("save", ["to_excel", "to_parquet"])
def test_other_formats_are_read(server, save):
    table, file = made_table(4, patients=4), io.BytesIO()
    getattr(table, save)(file, index=False)
    contents = (file.getvalue(), table.to_csv(index=False))
    other, plain = (server.client.post("/page/file", content=content).json()["csv"] for content in contents)
    assert other == plain


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"a,b\n1,2\n", "pulse"),
        (gzip.compress(b"pulse,pressure,lactate,age,ward\n" + b"1,1,1,1,a\n" * 2 * MOST_ROWS), "100,000 rows"),
    ],
    ids=["empty", "damaged", "another table", "unpacks past the limit"],
)
def test_an_unusable_upload_is_refused_with_its_cause(server, content, cause):
    response = server.client.post("/page/file", content=content)
    assert response.status_code == 400 and cause in response.json()["message"]
    assert not re.search("`|contract|evenfold|--", response.json()["message"])


@pytest.mark.parametrize(
    "text",
    [
        "80.5\t110\t\t50\teast\r\n",
        "80,5\t110\t\t50\teast",
        "80,5;110;;50;east",
        "80.5,110,,50,east",
        "ward\tNote\tage\tlactate\tpressure\tPulse\neast\tx\t50\t\t110\t80.5",
    ],
)
def test_a_pasted_row_needs_no_header(server, text):
    (row,) = server.client.post("/page/pasted", content=text).json()["rows"]
    assert row["values"] == [80.5, 110, None, 50, "east"]


def test_a_pasted_value_may_spell_a_columns_name(server):
    (row,) = server.client.post("/page/pasted", content="\t110\t2\t50\tward").json()["rows"]
    assert row["values"] == [None, 110, 2, 50, "ward"]


def test_a_pasted_row_with_spare_values_is_not_guessed_at(server):
    response = server.client.post("/page/pasted", content="7\t80.5\t110\t2\t50\teast")
    assert response.status_code == 400 and "6 values, and the model takes 5" in response.text


def test_a_worker_that_dies_is_replaced(server):
    answer = server.client.post("/page/case", json=ROW).json()["answer"]
    workers = psutil.Process(server.pid).children()
    assert workers
    for worker in workers:
        worker.kill()
    psutil.wait_procs(workers)
    assert server.client.post("/page/case", json=ROW).json()["answer"] == answer


def test_an_abandoned_request_frees_its_worker(server):
    def busy_workers():
        before = {worker: worker.cpu_times().user for worker in psutil.Process(server.pid).children()}
        time.sleep(0.2)
        return [worker for worker, spent in before.items() if worker.cpu_times().user > spent]

    body = json.dumps({"instances": [ROW] * 1000, "params": {"explain": "shap"}})
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
    connection.request("POST", "/invocations", body, {"content-type": "application/json"})
    busy = []
    wait_until(lambda: busy.extend(busy_workers()) or busy)
    connection.close()
    wait_until(lambda: not all(worker.is_running() for worker in busy), seconds=60)
    assert server.client.post("/page/file", content=pd.DataFrame([ROW]).to_csv()).is_success


def test_no_value_is_logged_or_stored(server):
    mark = "Qzx-417"
    server.client.post(f"/invocations?{mark}", json={"inputs": ROW | {"pulse": mark}})
    server.client.post("/page/case", json=ROW | {"ward": mark}).raise_for_status()
    server.client.post("/page/file", content=pd.DataFrame([ROW | {"ward": mark}]).to_csv()).raise_for_status()
    server.client.get(f"/{mark}")
    assert mark not in server.log() + server.client.get("/metrics").text
    files = (path for path in server.project.path.rglob("*") if path.is_file())
    assert not [path for path in files if "mlflow.db" not in path.name and mark.encode() in path.read_bytes()]


def test_a_fault_is_logged_without_its_message(caplog):
    async def failing(scope, receive, send):
        raise KeyError((await receive())["body"])

    async def post():
        transport = httpx.ASGITransport(Observer(failing, frozenset()))
        async with httpx.AsyncClient(transport=transport) as client:
            return await client.post("http://localhost/", content="Qzx-417")

    assert asyncio.run(post()).status_code == 500
    assert "KeyError" in caplog.text and "Qzx" not in caplog.text


def test_a_port_in_use_is_a_clear_error(server):
    said = server.project.evenfold("serve", "--port", server.url.rpartition(":")[2], status=1)
    assert "in use" in said and "--port" in said
