"""Where each input comes from: a local file, a URL, or a release of UniProt or GO."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ontotail.checksums import require_same, sha256, state
from ontotail.errors import InputError
from ontotail.launch.config import read_provenance
from ontotail.launch.sources import input_settings
from ontotail.limits import FILE_BYTES

# From this release on, GO names each GAF by the organism's mnemonic.
_GAFS_RENAMED = "2026-06-19"


@dataclass(frozen=True)
class Inputs:
    """Each by kind: see `input_settings`."""

    local: dict[str, str]  # paths
    remote: dict[str, dict[str, Any]]  # requests for `sources.fetch`
    checksums: dict[str, str]  # of every local file, and of the downloads of a run to reproduce
    states: dict[str, list[tuple[int, int]]]  # of patient data, in place of checksums

    @property
    def kinds(self) -> list[str]:
        return sorted([*self.local, *self.remote])

    def file(self, kind: str) -> str:
        return self.local.get(kind, f"results/inputs/{kind}.download")


def locate(config: Mapping[str, Any]) -> Inputs:
    """Refuses a local file that is missing, or is not the one that the run to reproduce used."""
    expected = read_provenance(config["reproduce"])["checksums"] if config["reproduce"] else {}
    inputs = Inputs({}, {}, expected, {})
    for kind, (name, section, key) in input_settings(config).items():
        if (source := section[key]) is None:
            if key in ("sequences", "annotations", "ontology"):
                # A reference's section names its organism.
                inputs.remote[kind] = _release(key, config["download"] | section)
        elif "://" in source:
            inputs.remote[kind] = {
                "service": "url",
                "url": source,
                "binary": kind.endswith(("embeddings", "features")),
            }
        elif (path := rule_path(source)).exists() and config["task"] == "disease":
            inputs.local[kind], inputs.states[kind] = str(path), state(path)
        elif path.is_file():
            if key in ("sequences", "annotations", "later_annotations", "ontology"):
                FILE_BYTES.check(path.stat().st_size, path)
            checksum = sha256(path)
            require_same(path, checksum, expected.get(kind))
            inputs.local[kind], inputs.checksums[kind] = str(path), checksum
        else:
            cause = "is a folder" if path.is_dir() else "does not exist"
            raise InputError(path.absolute(), f"{name}.{key} names this file, but it {cause}")
    return inputs


def rule_path(name: str) -> Path:
    """In a form that no command takes for an option, and Snakemake for no wildcard."""
    path = Path(name).expanduser()
    if re.search(r"\{.*\}", str(path)):
        raise InputError(
            path, "Snakemake cannot take a path with { } in it; rename it, or link to it"
        )
    return path.absolute() if str(path).startswith("-") else path


def _release(kind: str, download: Mapping[str, Any]) -> dict[str, Any]:
    servers = {name: url.rstrip("/") for name, url in download["servers"].items()}
    if kind == "sequences":
        release, taxon = download["uniprot_release"], download["taxon"]
        if release == "current":
            query = f"(reviewed:true) AND (organism_id:{taxon})"
            url = f"{servers['uniprot_rest']}/uniprotkb/search?query={query}&format=fasta&size=500"
            return {"service": "uniprot_rest", "url": url}
        folder = f"{servers['uniprot_archive']}/release-{release}/knowledgebase"
        return {
            "service": "uniprot_archive",
            "url": f"{folder}/uniprot_sprot-only{release}.tar.gz",
            "release": release,
            "taxon": taxon,
            "mnemonic": download["mnemonic"],
        }
    release = download["go_release"]
    current = release == "current"
    folder = servers["go_current"] if current else f"{servers['go_archive']}/{release}"
    if kind == "ontology":
        url = f"{servers['go_ontology'] if current else f'{folder}/ontology'}/go-basic.obo"
    elif current or release >= _GAFS_RENAMED:
        url = f"{folder}/annotations/gaf/{download['mnemonic']}-uniprot.gaf.gz"
    else:
        url = f"{folder}/annotations/{download['gaf_name']}.gaf.gz"
    return {"service": "url", "url": url, "release": release}
