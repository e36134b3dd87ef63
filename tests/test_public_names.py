"""Public names are kept for good, so adding one takes a change here."""

import json
import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pytest

import mnemolog
from mnemolog import integrations

PUBLIC = """
    AsyncFold AsyncMemoryStore AsyncSpace AsyncSpaceView Audit Busy Change ChatModel Conflict
    Consent Delivery Diff Dispute Embedder EmbedderError Erasure Explanation Extraction Fact
    FeedEntry FeedPage Fold FolderKeys Gate HandedOut Health Hit Hits Insight InvalidInput Item
    JointRecall Memories Mentions Suggestions
    KeyStore LanguageModel LoggedEvent Memory MemoryStore MissingExtra MissingKey MnemologError
    Link Mention Withdrawal
    ModelError Monitor NotFound Occurrence OnnxEmbedder OpenAIEmbedder Pattern Point Policy
    Problem ReadOnly Recall Receipt Recommendations Record Report ReportCheck
    Retraction Rule RuleSettings Shift
    Signal
    Space SpaceAudit SpaceView Step StorageError Trace Uncertainty Work
    ImportCounts ImportRemark ImportReport Suggestion FeedGap mask_secrets
"""
INTEGRATIONS = {
    "delivery": ["carrying", "watch"],
    "fastapi": ["Principal", "Token", "Tokens", "create_app"],
    "langgraph": ["MnemologStore"],
    "mcp": ["create_server"],
    "openai_agents": ["MnemologSession"],
}
HEAVY = """
    onnxruntime tokenizers huggingface_hub fastapi starlette uvicorn jinja2 httpx httpx2 mcp
    langgraph agents openai typer psycopg
"""
IMPORT = """
import json, logging, os, sys, threading
sockets, before = [], dict(os.environ)
sys.addaudithook(lambda event, _: event == "socket.__new__" and sockets.append(event))
from mnemolog import MemoryStore
effects = {
    "sockets": sockets,
    "threads": threading.enumerate()[1:],
    "handlers": logging.root.handlers,
    "environment": sorted(dict(os.environ.items() ^ before.items())),
}
print(json.dumps([sorted(sys.modules), effects], default=repr))
"""


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)


def test_the_public_names_are_these():
    assert sorted(mnemolog.__all__) == sorted(PUBLIC.split())
    assert all(hasattr(mnemolog, name) for name in mnemolog.__all__)


def test_the_integrations_are_these():
    names = [module.name for module in iter_modules(integrations.__path__)]
    found = {name: import_module(f"mnemolog.integrations.{name}").__all__ for name in names}
    assert found == INTEGRATIONS


def test_importing_has_no_side_effects_and_loads_nothing_heavy(tmp_path):
    done = python(IMPORT, cwd=tmp_path, env={**os.environ, "HOME": str(tmp_path)})
    assert done.stderr == ""
    modules, effects = json.loads(done.stdout)
    assert not set(HEAVY.split()) & set(modules)
    assert not any(effects.values()), effects
    assert not list(tmp_path.iterdir())


def test_the_package_loads_nothing_until_a_name_is_asked_for():
    code = "import sys, mnemolog; print([name for name in sys.modules if 'mnemolog' in name])"
    assert python(code).stdout == "['mnemolog']\n"
    assert "MemoryStore" in dir(mnemolog) and not hasattr(mnemolog, "Memorystore")


def test_a_clone_without_symlinks_can_be_imported(tmp_path):
    root, package = Path(__file__).parent.parent, tmp_path / "src" / "mnemolog"
    package.mkdir(parents=True)
    shutil.copy(root / "src" / "mnemolog" / "__init__.py", package)
    for layer in ("api", "domain", "infrastructure", "projections"):
        shutil.copytree(root / layer, tmp_path / layer)
        (package / layer).write_text(f"../../{layer}")
    code = "import inspect, mnemolog; print(inspect.getfile(mnemolog.MemoryStore))"
    done = python(code, env={**os.environ, "PYTHONPATH": str(package.parent)})
    assert Path(done.stdout.strip()).resolve() == tmp_path / "api" / "store.py", done.stderr


@pytest.mark.parametrize(
    ("module", "package", "extra"),
    [
        ("mcp", "mcp", "mcp"),
        ("langgraph", "langgraph", "langgraph"),
        ("openai_agents", "agents", "openai-agents"),
    ],
)
def test_a_missing_framework_names_its_extra(module, package, extra):
    code = f"import sys; sys.modules[{package!r}] = None; import mnemolog.integrations.{module}"
    assert f"install mnemolog[{extra}]" in python(code).stderr.splitlines()[-1]
