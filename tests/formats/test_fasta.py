import bz2
import gzip
import lzma

import pytest

from ontotail.errors import InputError
from ontotail.formats.fasta import accession, read_fasta
from ontotail.limits import RESIDUES

CLEAN = ">sp|P1|A_HUMAN first\nMKVL\nWW\n>P2\nMQ\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        "\n" + CLEAN.replace("\n", " \n\n"),
        CLEAN.rstrip(),
        CLEAN.replace("MKVL", "mk vl").replace("MQ", "MQ*").replace(">P2", "> P2"),
        *(codec.compress(CLEAN.encode()) for codec in (gzip, bz2, lzma)),
    ],
    ids=range(10),
)
def test_files_as_saved_read_as_the_clean_one(write, content):
    assert read_fasta(write(content)).sequences == {"P1": "MKVLWW", "P2": "MQ"}


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("tr|A0A4S5B6F1|X_ECOLI name", "A0A4S5B6F1"),
        ("sp|P12345-2|X_HUMAN Isoform 2", "P12345-2"),
        ("gi|42|ref|NP_001.1| name", "NP_001.1"),
        ("NP_001.1 name [Homo sapiens]", "NP_001.1"),
        ("contig|7|" + "x" * 60, "contig|7|" + "x" * 60),
    ],
)
def test_accessions(header, expected):
    assert accession(header) == expected


def test_repeats_and_empty_records_are_counted(write):
    proteome = read_fasta(write(CLEAN + ">P2\nMQ\n>P3\n>P4\nMQ\n"))
    assert list(proteome.sequences) == ["P1", "P2", "P4"]
    assert proteome.dropped == {"repeats an earlier record": 1, "empty record": 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + ">P2\nMW\n", "line 6: P2 was given earlier with another sequence"),
        (CLEAN + ">P3\nMK-W\n", "line 6: P3 has '-' at position 3"),
        (CLEAN + ">\nMK\n", "line 6: the header has no id"),
        (">P1\n" + "W" * (RESIDUES.most + 1), "line 1: .* the limit of 1,000,000"),
        ("MKV\n", "line 1: is not FASTA"),
        (">g\n" + "ACGT" * 9, "DNA"),
        ("<!DOCTYPE html>\n<p>503", "error page"),
        ("", "is empty"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ((CLEAN + ">P3 café\nMK\n").encode("cp1252"), "line 6: is not UTF-8"),
        (b"PK\3\4\xff", "a zip archive"),
        (gzip.compress(CLEAN.encode() * 999)[:-20], "cannot be read to its end"),
    ],
    ids=range(12),
)
def test_faults_name_file_line_and_cause(write, content, message):
    with pytest.raises(InputError, match=f"input.txt.*{message}"):
        read_fasta(write(content))
