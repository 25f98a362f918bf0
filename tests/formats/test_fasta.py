import bz2
import gzip
import lzma
import tracemalloc
from collections import Counter

import pytest

from ontotail.errors import InputError
from ontotail.formats.fasta import accession, protein_blocks, proteins, read_fasta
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
        (">g\n" + "ACGT" * 9 + "\n>primer\nGATTACA", "DNA"),
        (">g\nSequence unavailable", "no sequence of a protein .1 x placeholder"),
        ("<!DOCTYPE html>\n<p>503", "error page"),
        ("", "is empty"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ((CLEAN + ">P3 café\nMK\n").encode("cp1252"), "line 6: is not UTF-8"),
        (b"PK\3\4\xff", "a zip archive"),
        (gzip.compress(CLEAN.encode() * 999)[:-20], "cannot be read to its end"),
    ],
    ids=range(13),
)
def test_faults_name_file_line_and_cause(write, content, message):
    with pytest.raises(InputError, match=f"input.txt.*{message}"):
        read_fasta(write(content))


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (
            "sp|P1|A_B Protein RecA [GTP] OS=E. coli OX=562 GN=recA PE=1",
            ("recA", "Protein RecA [GTP]", 562),
        ),
        ("P1 OX=9606", ("", "", 9606)),
        ("P1 recombinase RecA [Bacillus subtilis]", ("", "recombinase RecA", 0)),
        ("lcl|P1 [gene=recA] [protein=recombinase] [location=1..9]", ("recA", "recombinase", 0)),
        ("P1 pep gene:G1 gene_symbol:TP53 description:p53 [Source:HGNC]", ("TP53", "p53", 0)),
        ("P1 # 2 # 99 # 1 # ID=1_1", ("", "", 0)),
        ("P1 BOX=7 OX=99999999999999999999", ("", "", 0)),
    ],
)
def test_headers_give_gene_name_and_taxon(write, header, expected):
    table = read_fasta(write(f">{header}\nMK\n")).table
    assert tuple(table.loc["P1", ["gene", "name", "taxon"]]) == expected


def test_only_proteins_are_kept_and_the_rest_is_counted(write):
    kept = {"peptide": "GATGC", "antifreeze": "AAT" * 10, "gapped": "MKXXXXXXW", "stop": "MKXW"}
    skipped = {"mart": "Sequence unavailable", "r": "NA", "x": "X" * 60, "gap": "N" * 99}
    given = kept | skipped | {"stop": "MK.W.", "dna": "ATGCGTRTAACGCCCTTTATTACTAGC"}
    proteome = read_fasta(write("".join(f">{name}\n{given[name]}\n" for name in given)))
    assert proteome.sequences == kept
    counts = {"placeholder text, not a sequence": 2, "nearly all X": 1, "DNA or RNA": 2}
    assert proteome.dropped == counts


def test_peptides_of_dna_letters_stream_in_blocks():
    peptides = {"a": "GTTGT", "b": "GATGC", "c": "CNGTA", "d": "AGNTC"}
    blocks = protein_blocks(proteins(peptides, Counter()), residues=400)
    assert [list(block.index) for block in blocks] == [["a", "b"], ["c", "d"]]


@pytest.mark.parametrize("line_end", ["", "\n"])
def test_a_huge_record_is_refused_before_it_is_in_memory(write, line_end):
    megabyte = gzip.compress(("W" * 999 + line_end).encode() * 1000)
    path = write(gzip.compress(CLEAN.encode() + b">huge\n") + megabyte * 500)
    tracemalloc.start()
    with pytest.raises(InputError, match=r"line 6: .* the limit of 1,000,000"):
        read_fasta(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000_000
