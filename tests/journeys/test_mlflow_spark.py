"""The stored model on a real local Spark."""

import shutil
import subprocess
import sys

import pandas as pd
import pytest
from support import made_table

SCORE = """
import mlflow
from pyspark.sql import SparkSession

builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
spark = builder.config("spark.driver.host", "127.0.0.1").config("spark.driver.bindAddress", "127.0.0.1").getOrCreate()
answer = mlflow.pyfunc.spark_udf(spark, "exported", env_manager="local")
rows = spark.read.parquet("rows.parquet")
rows.withColumn("answer", answer()).select("answer.*").toPandas().to_json("answers.json", orient="records")
"""


@pytest.mark.installs
def test_spark_gives_the_answers_of_evenfold_predict(project, tmp_path):
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    project.call(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-compile",
        "--target",
        tmp_path / "spark",
        "pyspark==4.3.0",
    )
    rows = made_table(3, patients=10)  # with long integers, gaps and the category "None"
    rows.loc[1, "pulse"] = 1e6
    rows.to_parquet(project.path / "rows.parquet")
    project.evenfold("export", "exported")
    project.evenfold("predict", "rows.parquet", "-o", "expected.csv")
    environment = {
        "PYTHONPATH": str(tmp_path / "spark"),
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    # Spark's own warnings are many, so this does not go through `call`.
    subprocess.run(
        [sys.executable, "-c", SCORE],
        cwd=project.path,
        env=project.environment() | environment,
        check=True,
        timeout=600,
    )
    answers, expected = pd.read_json(project.path / "answers.json"), pd.read_csv(project.path / "expected.csv")
    assert answers["status"][1] == "not_assessed"
    compared = [name for name in answers if name not in ("plausible", "warnings")]
    pd.testing.assert_frame_equal(answers[compared], expected[compared], atol=1e-5)
