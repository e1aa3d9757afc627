"""Runs every pmsim command that the manual shows, at a small size, from an installed copy."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND = re.compile(r"^(?:(mpirun|srun) .*?)?\bpmsim (.*)", re.MULTILINE)
SMALL = "16^3"
SHORT = "--mesh 32 --levels 1 --steps 6"

# What the manual takes the reader to have already.
INPUTS = {
    "exp128.a.bin": f"ic exp-disc -n {SMALL} -o exp128.a.bin",
    "galaxy.dat": f"ic initial_conditions/merger.yaml -n {SMALL} -o galaxy.dat.gadget",
    "galaxy.hdf5": f"ic initial_conditions/milky-way.yaml -n {SMALL} -o galaxy.hdf5",
    "disc.hdf5": f"ic initial_conditions/stable-disc.yaml -n {SMALL} -o disc.hdf5",
    "ics.0": f"ic config/lcdm.yaml -n {SMALL} -o ics.0.gadget",
    "box.tipsy": f"ic cosmological -n {SMALL} --box 100 -o box.tipsy",
    "milky-way-001": f"-c config/milky-way.yaml -n {SMALL} {SHORT} --snapshot-every 0.5Myr",
    "merger-001": f"-c config/merger.yaml -n {SMALL} {SHORT}",
}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(["cmake", "--install", ROOT / "build", "--prefix", folder], check=True)
    return folder


def commands_in(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return COMMAND.findall("".join(blocks))


def shrunk(words):
    def put(flag, value):
        if flag in words:
            del words[words.index(flag) : words.index(flag) + 2]
        words.extend([flag, value])

    config = Path(words[words.index("-c") + 1]).read_text() if "-c" in words else ""
    if words[0] == "ic" or "--model" in words or re.search("^model:", config, re.MULTILINE):
        put("-n", SMALL)
    if "--mesh" in words:
        put("--mesh", "32")
    if "exp128.a.bin" in words and words[0] == "-f":
        put("--dt", "0.25")
    if words[0] in ("-f", "-c", "--model") and "--t-end" not in words:
        put("--steps", "2")
    return words


@pytest.mark.parametrize("page", list(filter(commands_in, PAGES)), ids=lambda page: page.stem)
def test_each_command_works(page, prefix, tmp_path, monkeypatch):
    shutil.copytree(prefix / "share/pmsim", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    program = prefix / "bin/pmsim"
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    for launcher, command in commands_in(page):
        words = shlex.split(command, comments=True)
        read = re.sub(r"(-o|convert \S+) \S+", lambda m: m[1], " ".join(words))
        for name, recipe in INPUTS.items():
            if name in read and not Path(name).exists():
                subprocess.run([program, *recipe.split()], check=True)
                if Path(f"{name}.gadget").exists():
                    Path(f"{name}.gadget").rename(name)
        ranks = ["mpirun", "--oversubscribe", "-n", "2"] if launcher else []
        subprocess.run([*ranks, program, *shrunk(words)], check=True, env=os.environ | as_root)


def test_the_page_of_settings_is_what_the_program_prints(prefix):
    table = subprocess.check_output([prefix / "bin/pmsim", "settings"], text=True)
    assert (ROOT / "docs/settings.md").read_text().endswith(f"\n\n{table}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
