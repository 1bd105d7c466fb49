import pytest
from editor import Editor


@pytest.fixture
def start_editor(fervor, tmp_path):
    editors = []

    def start(*flags, **settings):
        root = tmp_path / "a project é"
        root.mkdir(exist_ok=True)
        editors.append(Editor([fervor, "lsp", *flags], root, **settings))
        return editors[-1]

    yield start
    assert [editor.quit() for editor in editors] == [0] * len(editors)


@pytest.fixture
def editor(start_editor):
    return start_editor()
