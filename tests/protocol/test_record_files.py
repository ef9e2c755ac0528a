import pytest
from msgspec.structs import replace

from protocol import TunedeckError, record_files
from protocol.record_files import Entry, Setting

SETTING = Setting(
    engine="ansor", tvm="0.19.0", device="Intel(R) Xeon(R) 8488C", target="llvm skylake", threads=2, precision="float32"
)
SMALL = Entry(label="matmul 64→8", shapes="1x64, 1x8", workload="a", ms=0.5, kernel={"block": [4, 3], "copies": True})
LARGE = Entry(label='matmul 128→8 "x"', shapes="1x128", workload="b", ms=1e-05, kernel={"steps": [["SP", 2, [1, 8]]]})
PLAIN = Entry(label="norm 8", shapes="8", workload="c", kernel="default")


@pytest.fixture
def file(tmp_path):
    record_files.write(path := tmp_path / record_files.name_for(SETTING, tmp_path), SETTING, [PLAIN, LARGE, SMALL])
    return path


def test_a_file_is_named_after_its_setting_and_is_in_order(file):
    (read,) = record_files.read_folder(file.parent)
    assert (read.name, read.setting) == ("ansor-intel-xeon-8488c-skylake-2-threads.toml", SETTING)
    assert read.entries == [SMALL, LARGE, PLAIN]
    assert "\nkernel = { block = [4, 3], copies = true }\n" in file.read_text()
    assert record_files.name_for(replace(SETTING, tvm="0.20"), file.parent).endswith("-threads-2.toml")


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_an_update_changes_only_its_own_lines(file, encoding, newline):
    text = file.read_text().replace('[[task]]\nlabel = "norm', '# Ana: keep this\n[[task]]\nlabel   = "norm')
    file.write_text(text, encoding, newline=newline)
    record_files.write(file, SETTING, [replace(SMALL, ms=0.25), LARGE, PLAIN])
    assert file.read_bytes() == text.replace("ms = 0.5", "ms = 0.25").replace("\n", newline).encode()


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("ms = 0.5", "<<<<<<< HEAD\nms = 0.5\n=======\nms = 0.4\n>>>>>>> main", "merge conflict at line 14"),
        ("copies = true }", "cop", "not valid TOML"),
        ('kernel = "default"', "", "kernel' is missing"),
        ('kernel = "default"', "kernel = \"__import__('os')\"", "delete it"),
        ("tunedeck_records = 1", "tunedeck_records = 2", "this release reads 1"),
        ("tunedeck_records = 1", "", "'tunedeck_records' is missing"),
    ],
)
def test_a_damaged_file_is_refused_and_not_written_over(file, old, new, told):
    file.write_text(damaged := file.read_text().replace(old, new))
    with pytest.raises(TunedeckError, match=told):
        record_files.read_folder(file.parent)
    with pytest.raises(TunedeckError, match=file.name):
        record_files.write(file, SETTING, [SMALL])
    assert file.read_text() == damaged


def test_other_files_are_left_alone(file):
    file.with_name("job.toml").write_text('model = "model.onnx"')
    file.with_name("README.md").write_text("=======")
    assert [each.name for each in record_files.read_folder(file.parent)] == [file.name]
    assert record_files.read_folder(file.parent / "not yet") == []
    with pytest.raises(TunedeckError, match="Give a folder"):
        record_files.read_folder(file)
