"""Where each input comes from: a local file, a URL, or a release of UniProt or GO."""

import gzip
import re
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from ontotail.checksums import files_in, require_same, sha256
from ontotail.errors import InputError, OntotailError
from ontotail.launch.config import read_provenance
from ontotail.launch.tasks import TASKS, input_settings
from ontotail.limits import FILE_BYTES

# From this release on, GO names each GAF by the organism's mnemonic.
_GAFS_RENAMED = "2026-06-19"
_FLAT_FILE = "uniprot_sprot.dat.gz"
_ALL_SPECIES_BYTES = 64_000_000  # about those of Swiss-Prot's sequences with experimental terms
_MAY_BE_FOLDERS = ("taxonomy", "taxon_constraints")


@dataclass(frozen=True)
class InputFiles:
    """A run's input files. The keys are kinds of input, such as `ontology` or `scores-NAME`."""

    local: dict[str, str]  # paths
    remote: dict[str, dict[str, Any]]  # requests for `sources.fetch`
    checksums: dict[str, str]  # of every local file, and of the downloads of a run to reproduce
    all_species: bool  # whether the sequences are a download of all of Swiss-Prot

    @property
    def kinds(self) -> list[str]:
        return sorted([*self.local, *self.remote])

    def file(self, kind: str) -> str:
        return self.local.get(kind, f"results/inputs/{kind}.download")

    @property
    def inferred(self) -> str | None:
        """The kind of input that holds the inferred donors' sequences, or None if there is none."""
        if "inferred-sequences" in self.kinds:
            return "inferred-sequences"
        return "sequences" if self.all_species else None

    @property
    def sequence_bytes(self) -> int:
        """Roughly how much there is to align, as far as that is known before any job has run."""
        kinds = (kind for kind in self.local if re.fullmatch(r"(reference\d+-)?sequences", kind))
        local = sum(Path(self.local[kind]).stat().st_size for kind in kinds)
        return local + _ALL_SPECIES_BYTES * self.all_species


def locate(config: Mapping[str, Any]) -> InputFiles:
    """Find each input. A local file must exist, and in a repeated run have its old checksum."""
    expected = read_provenance(config["reproduce"])["checksums"] if config["reproduce"] else {}
    download, sequences = config["download"], config["data"]["sequences"]
    all_species = download["all_species"] and not sequences
    inputs = InputFiles({}, {}, expected, all_species)
    for kind, (name, section, key) in input_settings(config).items():
        if (source := section[key]) is None:
            if _is_downloaded(kind, config, all_species):
                # A reference's section names its organism.
                whole = {"all_species": all_species and name == "data"}
                inputs.remote[kind] = _release(key, download | section | whole)
        elif "://" in source:
            inputs.remote[kind] = {
                "service": "url",
                "url": source,
                "binary": kind.endswith(("embeddings", "features", "taxonomy")),
            }
        else:
            path = rule_path(source)
            folder = TASKS[config["task"]].sharded or kind in _MAY_BE_FOLDERS
            if not (path.is_file() or (folder and path.is_dir() and files_in(path))):
                cause = "does not exist"
                if path.is_dir():
                    cause = "is an empty folder" if folder else "is a folder"
                raise InputError(path.absolute(), f"{name}.{key} names this file, but it {cause}")
            limited = key in ("sequences", "annotations", "later_annotations", "ontology")
            if limited and not _is_flat_file(source):
                FILE_BYTES.check(path.stat().st_size, path)
            checksum = sha256(path)
            require_same(path, checksum, expected.get(kind))
            inputs.local[kind], inputs.checksums[kind] = str(path), checksum
    return inputs


def _is_downloaded(kind: str, config: Mapping[str, Any], all_species: bool) -> bool:
    """Whether an input that is not set comes from a release of UniProt or GO."""
    if kind == "taxon_constraints":
        return all_species
    if kind != "annotations":
        return kind in ("sequences", "ontology") or kind.startswith("reference")
    sequences = config["data"]["sequences"]
    if all_species or (sequences and _is_flat_file(sequences)):
        return False
    if config["download"]["all_species"]:
        raise OntotailError(
            "data.sequences is not a Swiss-Prot flat file, so data.annotations must be set too"
        )
    return True


def _is_flat_file(source: str) -> bool:
    """Whether it is a Swiss-Prot .dat: by its first line, or by name for a URL, bz2, xz or zst."""
    if "://" not in source:
        for opener in (gzip.open, open):
            faults = OSError, EOFError, zlib.error
            with suppress(*faults), opener(Path(source).expanduser(), "rb") as file:
                if file.read(1000).lstrip(b"\xef\xbb\xbf\r\n").startswith(b"ID   "):
                    return True
        if not source.endswith((".bz2", ".xz", ".zst")):
            return False
    return bool(re.search(r"\.dat(\.\w+)?$|[?&]format=txt", source))


def rule_path(name: str) -> Path:
    """A user's path, made safe for a rule: it must look like neither an option nor a wildcard."""
    path = Path(name).expanduser()
    if re.search(r"\{.*\}", str(path)):
        raise InputError(
            path, "Snakemake cannot take a path with { } in it; rename it, or link to it"
        )
    return path.absolute() if str(path).startswith("-") else path


def _release(kind: str, download: Mapping[str, Any]) -> dict[str, Any]:
    """The request that downloads this input from the configured release of UniProt or GO."""
    servers = {name: url.rstrip("/") for name, url in download["servers"].items()}
    if kind == "sequences":
        return _uniprot_release(download, servers)
    release = download["go_release"]
    current = release == "current"
    folder = servers["go_current"] if current else f"{servers['go_archive']}/{release}"
    ontologies = servers["go_ontology"] if current else f"{folder}/ontology"
    if kind == "ontology":
        url = f"{ontologies}/go-basic.obo"
    elif kind == "taxon_constraints":
        url = f"{ontologies}/extensions/go-plus.json"
    elif current or release >= _GAFS_RENAMED:
        url = f"{folder}/annotations/gaf/{download['mnemonic']}-uniprot.gaf.gz"
    else:
        url = f"{folder}/annotations/{download['gaf_name']}.gaf.gz"
    return {"service": "url", "url": url, "release": release}


def _uniprot_release(download: Mapping[str, Any], servers: Mapping[str, str]) -> dict[str, Any]:
    release, taxon = download["uniprot_release"], download["taxon"]
    if release == "current" and download["all_species"]:
        # The current release lies beside the folder of the earlier ones.
        path = f"current_release/knowledgebase/complete/{_FLAT_FILE}"
        return {"service": "url", "url": urljoin(servers["uniprot_archive"], path)}
    if release == "current":
        query = f"(reviewed:true) AND (organism_id:{taxon})"
        url = f"{servers['uniprot_rest']}/uniprotkb/search?query={query}&format=fasta&size=500"
        return {"service": "uniprot_rest", "url": url}
    folder = f"{servers['uniprot_archive']}/release-{release}/knowledgebase"
    archive = {"url": f"{folder}/uniprot_sprot-only{release}.tar.gz", "release": release}
    if download["all_species"]:
        return {"service": "archive_member", **archive, "member": _FLAT_FILE}
    return {
        "service": "uniprot_archive",
        **archive,
        "taxon": taxon,
        "mnemonic": download["mnemonic"],
    }
