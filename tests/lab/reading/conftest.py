import openpyxl
import pytest


@pytest.fixture
def text_file(tmp_path):
    def write(text, encoding="utf-8", name="throw.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "lab.xlsx")
        return tmp_path / "lab.xlsx"

    return write
