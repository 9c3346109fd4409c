"""Copy the licence files of every crate, and of ONNX Runtime, into the folder given."""

import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

out = Path(sys.argv[1])
for crate in json.loads(subprocess.check_output(["cargo", "metadata", "--locked", "--format-version=1"]))["packages"]:
    folder = out / f"{crate['name']}-{crate['version']}"
    folder.mkdir(parents=True)
    (folder / "ABOUT").write_text(f"{crate['license']}\n{crate['repository']}\n")
    for file in Path(crate["manifest_path"]).parent.iterdir():
        if file.is_file() and file.name.upper().startswith(("LICEN", "COPYING", "NOTICE")):
            shutil.copy(file, folder)

with tempfile.TemporaryDirectory() as work:
    # Keep the version in step with src/models/runtime.rs.
    subprocess.check_call(
        [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", work, "onnxruntime==1.28.0"]
    )
    with zipfile.ZipFile(next(Path(work).iterdir())) as wheel:
        wheel.extractall(out, ["onnxruntime/LICENSE", "onnxruntime/ThirdPartyNotices.txt"])
