import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from relenv import InputError, read_relation

SAMPLES = sorted((Path(__file__).parent / "samples").iterdir())
TOOLS = ["1100", "0110", "1101", "0011", "100?"]
MTX = "%%MatrixMarket matrix "

matrices = arrays(np.int8, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 1))


@pytest.fixture
def read(tmp_path):
    def read(content, **choices):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_relation(path, **choices)

    return read


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def named(matrix):
    n, m = matrix.shape
    return pd.DataFrame(matrix, [f"r{i}" for i in range(n)], [f"c{j}" for j in range(m)])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n\n"])
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_samples_read_alike_however_saved(read, sample, newline, encoding):
    assert read(sample.read_text().replace("\n", newline).encode(encoding)).lines() == TOOLS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_names_keep_their_accents(read, encoding):
    assert read(",thé,café\nZoë,1,0\n".encode(encoding)).column_names == ("thé", "café")


WRITERS = {
    "to_csv": lambda a: pd.DataFrame(a).to_csv(),
    "to_csv, floats": lambda a: pd.DataFrame(a * 1.0).to_csv(index=False),
    "to_csv, booleans": lambda a: pd.DataFrame(a == 1).to_csv(index=False),
    "to_csv, named": lambda a: named(a).to_csv(sep="\t"),
    "to_csv, no index": lambda a: named(a).to_csv(index=False),
    "to_csv, no header": lambda a: named(a).to_csv(header=False),
    "to_csv, decimal comma": lambda a: named(a * 1.0).to_csv(sep=";", decimal=","),
    "to_csv, marks": lambda a: named(np.where(a, "X", "")).to_csv(),
    "write.table": lambda a: named(a).to_csv(sep=" ", index_label=False, quoting=2),
    "to_string": lambda a: pd.DataFrame(a).to_string(),
    "to_string, named": lambda a: named(a).to_string(),
    "to_excel": lambda a: saved(pd.DataFrame(a).to_excel),
    "savetxt": lambda a: saved(lambda f: np.savetxt(f, a, header="some bits")),
    "savetxt, commas": lambda a: saved(lambda f: np.savetxt(f, a, "%d", ",")),
    "save": lambda a: saved(lambda f: np.save(f, np.asfortranarray(a == 1))),
    "mmwrite": lambda a: saved(lambda f: scipy.io.mmwrite(f, -2.5 * a)),
    "mmwrite, sparse": lambda a: saved(lambda f: scipy.io.mmwrite(f, scipy.sparse.coo_array(a))),
    "strings": lambda a: "\n".join("".join(map(str, row)) for row in a),
}


@pytest.mark.parametrize("writer", WRITERS)
@given(matrix=matrices)
def test_what_libraries_write_reads_back(read, writer, matrix):
    assume(matrix.any() or writer != "to_csv, marks")
    assert read(WRITERS[writer](matrix)).matrix.tolist() == matrix.tolist()


@pytest.mark.parametrize(
    ("text", "lines", "rows", "columns"),
    [
        ('"","a","b"\n"1",0,NA\n"2",1,0\n', "0? 10", "1|2", "a|b"),
        ('"a" "b"\n"1" TRUE FALSE\n"2" NA TRUE\n', "10 ?1", "1|2", "a|b"),
        (",0,1,2\n0,1.0,,0.0\n1,0.0,1.0,1.0\n", "1?0 011", "0|1", "0|1|2"),
        ("0,1,2\n1,0,1\n", "101", None, "0|1|2"),
        ("0,1\n1,0\n", "01 10", None, None),
        (",1.0\n0.0,1.0\n1.0,0.0\n", "?1 01 10", None, None),
        ("My bits,,\n1,0,1\n0,1,1\n", "101 011", None, None),
        ("```csv\n,a,b\np,X,\nq,,X\n```\n", "10 01", "p|q", "a|b"),
        ("x,y\n1,0\n0,1\n", "10 01", None, "x|y"),
        (",x,y,n\np,y,y,n\nq,n,n,y\n", "110 001", "p|q", "x|y|n"),
        ("x,1,0\ny,0,1\n", "10 01", "x|y", None),
        ("id,a,b\n0,1,0\n1,1,1\n", "10 11", "0|1", "a|b"),
        ("site,2019,2020\n17,Yes,no\n23,NO,?\n", "10 0?", "17|23", "2019|2020"),
        ("# a b\n1 0\n0 1\n", "10 01", None, "a|b"),
        ("Survey, wave 1\n\n,a,b,\np,1,0,\n,,,\nq,0,1,\n", "10 01", "p|q", "a|b"),
        ("Table 1 of the survey\n  a b\np 1 0\nq 0 1\n", "10 01", "p|q", "a|b"),
        ("My bits\n1,0,1\n0,1,1\n", "101 011", None, None),
        ("     is big  b\nan ox     1  0\nant       0  1", "10 01", "an ox|ant", "is big|b"),
        ("  a b c\np X\nq     x\n", "100 001", "p|q", "a|b|c"),
        (",a,b,c\np,X\nq,,,X\nr\n", "100 001 000", "p|q|r", "a|b|c"),
        ("ann 0101\nbob 1?00\n", "0101 1?00", "ann|bob", None),
        (MTX + "coordinate pattern symmetric\n2 2 1\n2 1", "01 10", None, None),
    ],
)
def test_layouts(read, text, lines, rows, columns):
    relation = read(text)
    assert relation.lines() == lines.split()
    assert relation.row_names == (rows and tuple(rows.split("|")))
    assert relation.column_names == (columns and tuple(columns.split("|")))


@pytest.mark.parametrize(
    ("text", "message", "cure", "lines"),
    [
        ("a,legs\n1,4\n0,2\n1,0\n", "--ignore legs", {"ignore": "legs"}, "1 0 1"),
        ("legs,a\n4,1\n2,0\n4,1\n", "--ignore legs", {"ignore": ["LEGS"]}, "1 0 1"),
        ("1,7,0\n0,1,1\n", "--ignore 2", {"ignore": [2]}, "10 01"),
        ("id,who,a\n1,p,1\n2,q,0\n", "--ignore who", {"ignore": ["id"]}, "1 0"),
        (",a,b\n1,0,1\n1,1,0\n", "--ignore 1", {"ignore": ["1"]}, "01 10"),
        ("a,b\n1,2\n2,2\n2,1\n", "--true", {"true": 2}, "01 11 10"),
        (",0,1,2\n0,2,1,2\n1,2,1,2\n", "--true", {"true": 2}, "101 101"),
        (",x,y,n,a\np,1,2,2,1\nq,2,1,2,2\n", "--true", {"true": 1}, "1001 0100"),
        ("1 -1 1\n-1 -1 1\n", "--true", {"true": "1"}, "101 001"),
        (",a,b\np,in,out\nq,out,IN\n", "--true", {"true": "in"}, "10 01"),
        (",a,b\np,1,\nq,,1\n", "--true 1", {"true": "1"}, "10 01"),
    ],
)
def test_the_named_cure_works(read, text, message, cure, lines):
    with pytest.raises(InputError, match=message):
        read(text)
    assert read(text, **cure).lines() == lines.split()


def npy_header(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return saved(lambda f: np.lib.format.write_array_header_1_0(f, header))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no table"),
        ("a,b,c\n", "no bits"),
        (",a,b\np,ill,away\nq,1,0\nr,0,1\n", "not binary"),
        ("1,0,1\n0,1\n1,1,0\n", "row 2 of the file has 2 cells"),
        ("X,,X\n,,\n,X,\n", "row 2 of the file is blank"),
        ('a,b\n"p,1\nq,0\n', "quotes"),
        ("a,b\n1,0\n2,1\n1,1\n", "not binary"),
        pytest.param("0 1\n" * 4097, "4,096", id="rows"),
        (MTX + "coordinate real general\n4000 4000000 0\n", "limit"),
        (MTX + "coordinate real general\n2 2 999999999999\n1 1 1\n", "declares"),
        (MTX + "coordinate real general\n2 2 1\n1 1 0,5\n", "0,5"),
        (MTX + "coordinate pattern general\n2 2 1\n0 1\n", "index 0"),
        ("B\n\n4000\n4000000\n\nX\n", "limit"),
        (npy_header((4000, 4000000)), "limit"),
        (npy_header((4000, 4000)), "not readable"),
        (npy_header((4,)), "two dimensions"),
    ],
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_choices_and_paths_that_match_nothing(read, tmp_path):
    with pytest.raises(InputError, match="no column 'c'"):
        read("a,b\n1,0\n", ignore=["c"])
    with pytest.raises(InputError, match="no cell holds '2'"):
        read("a,b\n1,0\n", true="2")
    with pytest.raises(InputError, match="cannot read"):
        read_relation(tmp_path / "absent.csv")


def workbook(**sheets):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, startrow=2, startcol=1)
    return file.getvalue()


def test_a_workbook_gives_its_one_sheet_of_bits(read):
    bits, notes = named(np.eye(2)), named(np.array([["drawn by lot"]]))
    assert read(workbook(notes=notes, bits=bits)).lines() == ["10", "01"]
    with pytest.raises(InputError, match="'one' and 'two'"):
        read(workbook(one=bits, two=bits))


@pytest.mark.parametrize("cell", ["XFD1048576", "A999999999"])
def test_a_small_workbook_with_a_far_cell_is_refused(read, cell):
    row = cell.lstrip("AXFD")
    rows = "".join(f'<row r="{i}"><c r="XFD{i}"><v>1</v></c></row>' for i in range(9, 3000))
    far = f'{rows * (cell[0] == "X")}<row r="{row}"><c r="{cell}"><v>1</v></c></row></sheetData>'
    small, file = zipfile.ZipFile(io.BytesIO(workbook(bits=named(np.eye(2))))), io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for part in small.namelist():
            archive.writestr(part, small.read(part).replace(b"</sheetData>", far.encode()))
    with pytest.raises(InputError, match="limit"):
        read(file.getvalue())


def read_or_refuse(read, content, **choices):
    try:
        relation = read(content, **choices)
    except InputError as error:
        assert str(error).isprintable()
    else:
        assert np.isin(relation.matrix, (-1, 0, 1)).all()


PIECES = [*'01012xy?.ab,,; \t"#\n\n\n\0', "  ", "NA", "1.0", "# "]


@settings(max_examples=300)
@given(
    text=st.lists(st.sampled_from(PIECES), max_size=30).map("".join),
    ignore=st.sampled_from([(), (), "1", "a"]),
    true=st.sampled_from([None, None, "1", "a"]),
)
def test_any_text_is_read_or_refused_in_a_line(read, text, ignore, true):
    read_or_refuse(read, text, ignore=ignore, true=true)


INTACT = [path.read_bytes() for path in SAMPLES]
INTACT += [WRITERS[writer](np.eye(3)) for writer in ("save", "mmwrite", "to_excel")]


@settings(max_examples=300)
@given(
    st.sampled_from(range(len(INTACT))), st.integers(0), st.integers(0, 9), st.binary(max_size=3)
)
def test_a_damaged_file_is_read_or_refused_in_a_line(read, which, at, cut, patch):
    content = INTACT[which]
    at %= len(content)
    read_or_refuse(read, content[:at] + patch + content[at + cut :])
