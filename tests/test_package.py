import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from tests.processes import running

ROOT = Path(__file__).parent.parent
LAYERS = [["bayes"], ["genetics"], ["store", "formats"], ["service"], ["api"], ["web"], ["cli"]]


def test_imports_point_one_way():
    height = {name: at for at, names in enumerate(LAYERS) for name in names}
    for name in height:
        text = "".join(path.read_text("utf-8") for path in (ROOT / "allelebase" / name).rglob("*.py"))
        used = set(re.findall(r"from allelebase\.(\w+)", text)) & height.keys() - {name}
        assert all(height[other] < height[name] for other in used), (name, used)
        assert height[name] > 1 or not re.search(r"(import|from) (flask|sqlalchemy)", text)


def test_the_wheel_serves_the_first_query_outside_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed := tmp_path / "installed")
    environment = os.environ | {"PYTHONPATH": str(installed), "ALLELEBASE_DB": "", "HOME": str(tmp_path)}
    environment |= {"XDG_DATA_HOME": str(tmp_path), "WIN_PD_OVERRIDE_LOCAL_APPDATA": str(tmp_path)}
    settings = {"env": environment, "cwd": tmp_path}
    where = [sys.executable, "-c", "from allelebase.resources import *; print(shipped_folder('migrations'))"]
    assert subprocess.run(where, capture_output=True, text=True, **settings).stdout.startswith(str(installed))
    with running([sys.executable, "-m", "allelebase", "serve"], "/health", **settings) as server:
        assert server.request("/api/v1/probability?population=NIST+Caucasian&locus=TH01&allele=9.3")[1]["count"] == 249
        assert b"NIST Caucasian" in server.fetch("/")
