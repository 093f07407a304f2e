import subprocess
import sys

LOAD_BOTH = """
import sys
from pathlib import Path
from evenfold.serving.stored import StoredModel
for folder in sys.argv[1:]:
    StoredModel(Path(folder))
import own_family
"""


def test_a_models_own_module_is_found_after_another_model_with_the_same_code(project, tmp_path):
    folders = [tmp_path / "plain", tmp_path / "with own module"]
    for folder in folders:
        project.evenfold("export", folder)
    (folders[1] / "code/own_family.py").touch()
    loaded = subprocess.run([sys.executable, "-c", LOAD_BOTH, *folders], capture_output=True, text=True)
    assert loaded.returncode == 0, loaded.stderr
