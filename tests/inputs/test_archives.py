"""An archive is read whole and under the right names, or it is refused."""

import gzip
import io
import random
import tarfile
import unicodedata
import warnings
import zipfile

import pytest

from ncdb import NcdbError
from ncdb.inputs.text import data_files, open_bytes

FILES = {f"{name}.txt": f"The flea market of {name} opens early.\n".encode() * 20 for name in "abcd"}


def contents(path):
    found = {}
    for file in data_files(path):
        with open_bytes(file) as stream:
            found[file.name] = stream.read()
    return found


def tarred(files):
    """Return a tar file's bytes, and where each header starts."""
    starts = []
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
        for name, data in files:
            starts.append(content.tell())
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return content.getvalue(), starts


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, data in files:
            archive.writestr(name, data)
    return content.getvalue()


def flipped(data, place, bit):
    return data[:place] + bytes([data[place] ^ 1 << bit]) + data[place + 1 :]


def is_refused(path, data):
    """Say whether the archive is refused as damaged, and require that it is otherwise read whole."""
    path.write_bytes(data)
    try:
        found = contents(path)
    except NcdbError as error:
        message = str(error)
    else:
        assert found == FILES
        return False
    assert "damaged" in message
    return True


@pytest.mark.parametrize(("ending", "pack"), [("tar", bytes), ("tar.gz", gzip.compress)])
def test_a_tar_with_a_damaged_or_cut_header_is_never_read_in_part(tmp_path, ending, pack):
    (whole, starts), generator = tarred(FILES.items()), random.Random(0)
    assert not is_refused(tmp_path / f"whole.{ending}", pack(whole))
    places = [generator.choice(starts[1:]) + generator.randrange(512) for _ in range(40)]
    faults = [flipped(whole, place, generator.randrange(8)) for place in places]
    # A few bits of a header's checksum field have no meaning.
    assert sum(is_refused(tmp_path / f"{n}.{ending}", pack(data)) for n, data in enumerate(faults)) >= 38
    cuts = [whole[:place] for place in [*places, *starts[1:], starts[-1] + 600]]
    wiped = [whole[:start] + bytes(512) + whole[start + 512 :] for start in starts]
    assert all(is_refused(tmp_path / f"cut{n}.{ending}", pack(data)) for n, data in enumerate(cuts + wiped))


def test_a_tar_gz_that_is_damaged_after_packing_is_never_read_in_part(tmp_path):
    packed, generator = gzip.compress(tarred(FILES.items())[0], mtime=0), random.Random(0)
    places = range(10, len(packed), 3)
    faults = [flipped(packed, place, generator.randrange(8)) for place in places]
    assert sum(is_refused(tmp_path / f"{n}.tgz", data) for n, data in enumerate(faults)) > 0.9 * len(faults)
    assert all(is_refused(tmp_path / f"cut{place}.tgz", packed[:place]) for place in places)


@pytest.mark.parametrize("second", ["a.txt", "./a.txt"])
@pytest.mark.parametrize("name", ["a.zip", "a.tar"])
def test_two_files_of_one_name_are_refused(tmp_path, name, second):
    files = [("a.txt", b"One."), (second, b"Two.")]
    (tmp_path / name).write_bytes(zipped(files) if name == "a.zip" else tarred(files)[0])
    with pytest.raises(NcdbError, match=f'two files named "{second}". Unpack it first'):
        contents(tmp_path / name)


@pytest.mark.parametrize(("form", "encoding"), [("NFC", "utf-8"), ("NFD", "utf-8"), ("NFC", "cp437")])
def test_a_name_without_the_utf8_flag_is_decoded(tmp_path, form, encoding):
    name = unicodedata.normalize(form, "café_noir.txt")
    stand_in = "x" * len(name.encode(encoding))
    path = tmp_path / "a.zip"
    path.write_bytes(zipped([(stand_in, b"Text.")]).replace(stand_in.encode(), name.encode(encoding)))
    assert contents(path) == {"café_noir.txt": b"Text."}
    with open_bytes(path / name) as stream:
        assert stream.read() == b"Text."


def test_deflate64_is_not_called_damaged(tmp_path):
    data = bytearray(zipped([("a.txt", b"Text.")]))
    data[8] = data[data.index(b"PK\1\2") + 10] = 9
    (tmp_path / "a.zip").write_bytes(data)
    with pytest.raises(NcdbError, match=r"such as Deflate64\. Unpack it first\.$"):
        contents(tmp_path / "a.zip")
