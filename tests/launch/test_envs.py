"""Each conda env lists what its rules import. `checks/conda` builds them and runs the rules."""

import re
import sys

from ontotail.launch.code import source_files
from ontotail.launch.paths import WORKFLOW, step_module
from ontotail.methods.registry import BY_TASK

# The package that brings a module, where the names differ.
PACKAGES = {
    "Bio": "biopython",
    "sklearn": "scikit-learn",
    "urllib3": "requests",
}


def test_every_rule_finds_its_imports_in_its_env():
    rules = "".join(path.read_text() for path in (WORKFLOW / "rules").glob("*.smk"))
    pattern = (
        r'^ *rule (\w+):(?:(?!rule \w+:).)*?(?:envs/|torch_env\(")(\w+)(?:(?!rule \w+:).)*?'
        r"ontotail} (\w+)"
    )
    found = re.findall(pattern, rules, re.MULTILINE | re.DOTALL)
    assert len(found) == rules.count("{params.ontotail}")
    for rule, env, step in found:
        modules = [step_module(step)]
        if step == "fit":
            same_kind = (
                m
                for methods in BY_TASK.values()
                for m in methods.values()
                if bool(m.network) == (rule != "fit")
            )
            modules += [method.module for method in same_kind]
        if step in ("model", "score"):
            used = BY_TASK.values() if step == "model" else [BY_TASK["protein"]]
            modules += [method.module for methods in used for method in methods.values()]
        code = "".join(path.read_text() for path in source_files(*modules))
        imported = set(re.findall(r"^(?:from|import) (\w+)", code, re.MULTILINE))
        imported |= {"pyarrow"} if "pd.read_parquet(" in code else set()
        for path in (WORKFLOW / "envs").glob(f"{env}*.yaml"):
            for module in imported - sys.stdlib_module_names - {"ontotail"}:
                pin = rf"- (py)?{PACKAGES.get(module, module)}(-\w+)?==?\d"
                assert re.search(pin, path.read_text()), f"{rule} needs {module} in {path.name}"
