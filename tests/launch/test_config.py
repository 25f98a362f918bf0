import re

import pytest
import yaml

from ontotail.errors import OntotailError
from ontotail.launch.config import refuse_repeated_keys, resolve
from ontotail.launch.inputs import locate
from ontotail.launch.paths import WORKFLOW, presets


def resolved(text):
    return resolve(yaml.safe_load(text))


def test_a_preset_lies_between_the_defaults_and_the_user():
    config = resolved("{preset: paper, download: {uniprot_release: current}, labels: }")
    assert config["download"]["uniprot_release"] == "current"
    assert "regulates" in config["labels"]["relations"]
    assert config["labels"]["min_positives"] == 5


@pytest.mark.parametrize("name", presets())
def test_presets_are_valid_and_leave_the_seed_alone(name):
    own = {"cohort": {"index_date": "2015-01-01"}}
    if name.startswith("disease") and name != "disease-example":
        own["data"] = {"events": "events.csv"}
    if name in ("table", "hmc"):
        own["data"] = dict.fromkeys(["train", "valid", "test"], "x.arff")
    assert resolve({"preset": name} | own) != resolve({"cohort": own["cohort"]})
    assert "seed" not in yaml.safe_load((WORKFLOW / "presets" / f"{name}.yaml").read_text())


def test_values_as_people_type_them():
    typed = """
    download: {uniprot_release: 2019_01, go_release: 2018-07-02, mnemonic: human}
    cnn: {flat: {learning_rate: 1e-3}}
    labels: {evidence: "exp, ida, IPI IMP IGI IEP TAS IC"}
    """
    assert resolved(typed) == resolve({})
    for day in ("2018/7/2", "20180702", "2018-07-02 00:00:00"):
        typed = f"{{task: Protein, search: {{tool: BLAST}}, download: {{go_release: {day}}}}}"
        assert resolved(typed) == resolve({})
    assert resolved("{models: flat, seed: [1, 1, 2]}").items() >= {"seed": [1, 2]}.items()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("serach: {tool: blast}", "serach: no such setting; did you mean search?"),
        ("cnn: {flat: {filtres: 3}}", "cnn.flat.filtres: no such setting; did you mean filters?"),
        ("search: diamond", "search: must be a section with keys among tool"),
        ("search: {tool: hmmer}", "search.tool: Input should be 'blast' or 'diamond'"),
        ("models: [bayes]", "models: must be one of blast, flat"),
        ("seed: -1", "seed: Input should be greater than or equal to 0"),
        ("labels: {relations: [has_part]}", "has_part points from a whole"),
        ("split: {file: my.tsv}", "set both `method: file` and `file`"),
        ("split: {valid: 0.5, test: 0.5}", "nothing to train on"),
        ("data: {ontology: 'ftp://127.0.0.1/go.obo'}", "must be one of https, http"),
        ("split: {method: temporal}", "and data.later_annotations, or neither"),
        ("external: {flat: a.tsv}", "no model's name"),
        ("external: {tool: 3}", "external: Input should be a valid string"),
        ("data: {references: [{sequences: a.fa}]}", "give sequences and annotations, or taxon"),
        ("data: {references: [{fasta: a.fa}]}", "data.references: no such setting as fasta"),
        ("{model: {method: vote}}", "model.method names vote, which is not in models"),
        ("{task: disease, data: {ontology: a.obo}}", "data.ontology needs `task: protein`"),
        ("predict: {proteomes: [a/x.fa, b/x.faa.gz]}", "two files have the same name"),
        ("mlp: {each: {flat: {hidden: 3}}}", "must be one of mlp_flat"),
        ("download: {go_release: 02/07/2018}", "must be a date with the year first"),
        ("report: {term: 0401}", "report.term: put it in quotes"),
        ("data: {features: x.csv}", "data.features needs `task: table`"),
        ("{task: table, data: {train: a.arff}}", "or else data.train, valid, test"),
        ("evaluate: {refit: true}", "`evaluate.refit` is for the table task only"),
        ("two_stage: {models: vote}", "names vote, which is not in models"),
        ("data: {columns: {trem: GOs}}", "data.columns: trem is not one of id, term"),
        ("preset: papre", "is not one of all-species, best"),
        ("reproduce: absent.json", "absent.json: cannot be read"),
        ("reproduce: results/provenance.json", "would be overwritten by this run"),
    ],
)
def test_faults_name_the_key_and_cause(text, message):
    with pytest.raises(OntotailError, match=re.escape(message)):
        resolved(text)


def test_a_password_in_a_url_is_refused_and_not_repeated():
    with pytest.raises(OntotailError, match="netrc") as refusal:
        resolved("data: {ontology: 'https://me:secret@127.0.0.1/go.obo'}")
    assert "secret" not in str(refusal.value)


def test_a_missing_file_is_named_with_its_key(tmp_path):
    with pytest.raises(OntotailError, match=r"absent\.obo: data\.ontology names this file"):
        locate(resolve({"data": {"ontology": str(tmp_path / "absent.obo")}}))


def test_a_users_setting_for_all_networks_beats_a_presets_for_one():
    def decay(mlp):
        data = dict.fromkeys(["train", "valid", "test"], "x.arff")
        config = resolve({"task": "table", "data": data, "mlp": mlp})["mlp"]
        return config["each"]["bayesian"]["weight_decay"] or config["weight_decay"]

    assert decay({"hidden": 8}) == 0.003
    assert decay({"weight_decay": 0.5}) == 0.5
    assert decay({"weight_decay": 0.5, "each": {"bayesian": {"weight_decay": 0.2}}}) == 0.2


def test_a_repeated_key_is_refused(write):
    refuse_repeated_keys([write("a: &x {n: 1}\nb: {<<: *x, n: 2}\n"), WORKFLOW / "config.yaml"])
    with pytest.raises(OntotailError, match="line 6: split was already set on line 2"):
        refuse_repeated_keys([WORKFLOW / "tests/cases/inputs/config-repeated-key/config.yaml"])
    with pytest.raises(OntotailError, match="taxon was already set"):
        refuse_repeated_keys([write('{"data": {"references": [{"taxon": 1, "taxon": 2}]}}')])


def test_null_may_be_text_as_it_is_on_the_command_line():
    assert resolve({"split": {"file": "null"}}) == resolve({})


def test_a_meds_folder_brings_its_split_unless_one_is_chosen(tmp_path):
    (tmp_path / "metadata").mkdir()
    (own := tmp_path / "metadata" / "subject_splits.parquet").touch()
    meds = {"task": "disease", "data": {"events": str(tmp_path)}}
    meds["cohort"] = {"index_date": "2015-01-01"}
    assert resolve(meds)["split"]["file"] == str(own)
    assert resolve(meds | {"split": {"method": "random"}})["split"]["file"] is None
