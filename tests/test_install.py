"""The wheel holds all that the product needs, away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile

from support import ROOT

SOURCES = ("catalog", "loaders", "cypher")


def test_the_demo_runs_from_a_wheel(catalog, tmp_path):
    tree, site = tmp_path / "tree", tmp_path / "site"
    for folder in SOURCES:
        shutil.copytree(ROOT / folder, tree / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, tree)
    files = {
        f"headwater/{p.relative_to(tree).as_posix()}" for p in tree.glob("*/**/*") if p.is_file()
    }
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, tree]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("headwater/")} == files
        wheel.extractall(site)

    # -S leaves out the hook of the editable install, so only the wheel can supply Headwater.
    path = os.pathsep.join(
        [str(site), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    )
    demo = [sys.executable, "-S", "-m", "headwater.catalog.cli", "demo"]
    done = subprocess.run(
        demo, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True, check=True
    )
    assert "clinic.xlsx, sheet March, line 4" in done.stdout
