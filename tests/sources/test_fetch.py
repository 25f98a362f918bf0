"""Downloads, against a loopback server."""

import gzip
import hashlib
import time

import pytest

from ontotail.errors import InputError
from ontotail.launch.config import resolve
from ontotail.launch.inputs import locate
from ontotail.sources.fetch import fetch
from support.server import Reply, uniprot_archive
from support.simulated import gaf_row, proteome

GAF = ("!gaf-version: 2.1\n!Generated: 2018-06-18\n" + gaf_row("P1", "GO:1") * 500).encode()
GZIPPED = gzip.compress(GAF)
STREAM_ERROR = b"\n\nError encountered when streaming data. Please try again later.\n"
OLD_GAF = "/2018-07-02/annotations/goa_human.gaf.gz"
ARCHIVE = "/release-2019_01/knowledgebase/uniprot_sprot-only2019_01.tar.gz"


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr(time, "sleep", (slept := []).append)
    return slept


@pytest.fixture
def download(server, tmp_path, pauses):
    def fetched(kind, expected=None, **settings):
        servers = dict.fromkeys(resolve({})["download"]["servers"], server.url)
        request = locate(resolve({"download": settings | {"servers": servers}})).remote[kind]
        record = fetch(request, tmp_path / "file", tmp_path / "store", expected, attempts=3)
        return (tmp_path / "file").read_bytes(), record

    return fetched


@pytest.mark.parametrize(
    ("kind", "release", "path"),
    [
        ("annotations", "2018-07-02", OLD_GAF),
        ("annotations", "2026-06-19", "/2026-06-19/annotations/gaf/HUMAN-uniprot.gaf.gz"),
        ("annotations", "current", "/annotations/gaf/HUMAN-uniprot.gaf.gz"),
        ("ontology", "2018-07-02", "/2018-07-02/ontology/go-basic.obo"),
        ("ontology", "current", "/go-basic.obo"),
    ],
)
def test_go_releases(server, download, kind, release, path):
    server.replies[path] = [Reply(GZIPPED)]
    content, record = download(kind, go_release=release)
    assert content == GZIPPED
    assert record["release"] == ("2018-06-18" if release == "current" else release)
    assert record["header"]["generated"] == "2018-06-18"


BROKEN = {
    "cut": Reply(GAF, cut=2000),
    "cut gzip of no stated length": Reply(GZIPPED, cut=len(GZIPPED) - 9, states_length=False),
    "error page": Reply(b"<!DOCTYPE html><title>Maintenance</title>"),
    "error at the end": Reply(GAF + STREAM_ERROR),
    "empty": Reply(),
    "busy": Reply(status=503),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_download_is_retried_and_never_becomes_an_input(server, download, tmp_path, fault):
    server.replies[OLD_GAF] = [BROKEN[fault]] * 4 + [Reply(GZIPPED)]
    with pytest.raises(InputError, match="not downloaded in 3 attempts"):
        download("annotations")
    assert not list(tmp_path.iterdir())
    assert download("annotations")[0] == GZIPPED


def test_plain_text_with_no_stated_end_is_refused(server, download):
    server.replies[OLD_GAF] = [Reply(GAF, cut=2000, states_length=False)]
    with pytest.raises(InputError, match="does not say where the file ends"):
        download("annotations")


def test_retry_after_is_obeyed(server, download, pauses):
    server.replies[OLD_GAF] = [Reply(status=429, headers={"Retry-After": "7"}), Reply(GZIPPED)]
    download("annotations")
    assert pauses == [7]


def test_a_refusal_is_not_retried(server, download):
    refusal = Reply(b'{"messages": ["bad query"]}', 400, {"Content-Type": "application/json"})
    server.replies["/uniprotkb/search"] = [refusal]
    with pytest.raises(InputError, match=r"400.*bad query"):
        download("sequences", uniprot_release="current")
    assert len(server.requests) == 1


def test_the_archive_is_filtered_to_the_organism(server, download, tmp_path):
    ours = ">sp|P1|A_HUMAN a OX=9606 GN=A\nMK\n>sp|P2|B_HUMAN from before OX\nMW\n"
    others = proteome(400)
    fasta = "".join(">sp|" + others["id"] + "|C_MOUSE c OX=96061\n" + others["sequence"] + "\n")
    archive = uniprot_archive(ours + fasta)
    cut = Reply(archive, cut=len(archive) // 2, states_length=False)
    server.replies[ARCHIVE] = [cut, Reply(archive, cut=len(archive) // 2), Reply(b"<html>")]
    with pytest.raises(InputError, match="not downloaded"):
        download("sequences")
    assert not list(tmp_path.iterdir())
    server.replies[ARCHIVE] = [cut, Reply(archive)]
    assert download("sequences")[0] == ours.encode()
    with pytest.raises(InputError, match="no reviewed protein of taxon 7"):
        download("sequences", taxon=7, mnemonic="OTHER")


def page(body, following=None, release="2026_06"):
    link = {"Link": f'<{following}?fields=a,b&cursor=x>; rel="next"'} if following else {}
    return Reply(body, headers={"x-total-results": "3", "x-uniprot-release": release, **link})


def test_rest_pages_are_followed_through_throttling_and_errors(server, download):
    server.replies["/uniprotkb/search"] = [page(b">A\nMK\n>B\nMW\n", f"{server.url}/more")]
    server.replies["/more"] = [Reply(status=429), page(b">C\nM" + STREAM_ERROR), page(b">C\nMQ\n")]
    content, record = download("sequences", uniprot_release="current")
    assert content == b">A\nMK\n>B\nMW\n>C\nMQ\n"
    assert record["release"] == "2026_06"
    assert "organism_id:9606" in server.requests[0]
    assert server.requests[-1] == "/more?fields=a,b&cursor=x"


@pytest.mark.parametrize(
    ("last", "message"),
    [
        (page(b">C\nMQ\n", release="2027_01"), "changed its release"),
        (page(b">B\nMW\n"), "gave 2 records of the 3"),
    ],
)
def test_rest_pages_must_add_up(server, download, tmp_path, last, message):
    server.replies["/uniprotkb/search"] = [page(b">A\nMK\n>B\nMW\n", f"{server.url}/more")]
    server.replies["/more"] = [last]
    with pytest.raises(InputError, match=message):
        download("sequences", uniprot_release="current")
    assert not list(tmp_path.iterdir())


def test_a_checksum_is_met_from_the_store_or_the_source_or_not_at_all(server, download, tmp_path):
    checksum = hashlib.sha256(GZIPPED).hexdigest()
    server.replies[OLD_GAF] = [Reply(GZIPPED), Reply(GZIPPED), Reply(GAF)]
    first = download("annotations")
    assert download("annotations", checksum) == first
    assert len(server.requests) == 1
    (tmp_path / "store" / checksum).write_text("damaged")
    assert download("annotations", checksum) == first
    (tmp_path / "store" / checksum).unlink()
    with pytest.raises(InputError, match=f"but the run to reproduce used {checksum}"):
        download("annotations", checksum)
