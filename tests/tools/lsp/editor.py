"""An editor for the tests, on pytest-lsp's client, which also checks replies against the spec."""

import asyncio
import re
from pathlib import Path
from urllib.parse import unquote

import pytest_lsp
from lsprotocol import types

CURSOR = "‸"


def units(text):
    return len(text.encode("utf-16-le")) // 2


def position_at(text, offset):
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    return types.Position(len(lines) - 1, units(lines[-1]))


def offset_at(text, position):
    starts = [0] + [match.end() for match in re.finditer(r"\r\n|\r|\n", text)]
    rest = text[starts[position.line] :].encode("utf-16-le")
    return starts[position.line] + len(rest[: 2 * position.character].decode("utf-16-le"))


def apply_edits(text, edits):
    spans = [(offset_at(text, e.range.start), offset_at(text, e.range.end), e) for e in edits]
    for start, end, edit in sorted(spans, key=lambda span: span[0], reverse=True):
        text = text[:start] + edit.new_text + text[end:]
    return text


class Editor:
    """In a text that is given to it, `‸` marks the cursor."""

    def __init__(self, command, root, options=None, client="visual-studio-code"):
        self.root = root
        self.texts = {}
        self.version = 0
        self.published = {}
        self.loop = asyncio.new_event_loop()
        self.client = self.run(self.start(command))
        self.capabilities = self.run(
            self.client.initialize_session(
                types.InitializeParams(
                    capabilities=pytest_lsp.client_capabilities(client),
                    workspace_folders=[types.WorkspaceFolder(root.as_uri(), "root")],
                    initialization_options=options,
                )
            )
        ).capabilities

    async def start(self, command):
        client = pytest_lsp.LanguageClient(configuration={})
        self.news = asyncio.Event()

        @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def on_diagnostics(params):
            self.published[self.name_of(params.uri)] = params
            self.news.set()

        @client.feature(types.CLIENT_REGISTER_CAPABILITY)
        def on_registration(params):
            return None

        await client.start_io(*command)
        return client

    @property
    def process(self):
        return self.client._server

    def run(self, awaitable):
        return self.loop.run_until_complete(asyncio.wait_for(awaitable, 60))

    def notify(self, method, params):
        async def send():
            self.client.protocol.notify(method, params)

        self.run(send())

    def request(self, method, params):
        async def ask():
            return await self.client.protocol.send_request_async(method, params)

        return self.run(ask())

    def quit(self):
        self.run(self.client.shutdown_session())
        status = self.run(self.process.wait())
        self.run(self.client.stop())
        self.loop.close()
        return status

    def uri_of(self, name):
        return name if name.startswith("untitled:") else (self.root / name).as_uri()

    def name_of(self, uri):
        path = Path(unquote(uri.removeprefix("file://")))
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)

    def text_of(self, name):
        if name in self.texts:
            return self.texts[name]
        return (self.root / name).read_bytes().decode("utf-8-sig")

    def save(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text.encode())

    def show(self, text, name="main.mojo"):
        """Opens a document with this text, or replaces its text."""
        offset = text.find(CURSOR)
        text = text.replace(CURSOR, "")
        self.name, self.cursor = name, position_at(text, max(offset, 0))
        if name in self.texts:
            self.change(name, types.TextDocumentContentChangeWholeDocument(text))
        else:
            self.version += 1
            self.published.pop(name, None)
            item = types.TextDocumentItem(self.uri_of(name), "mojo", self.version, text)
            self.notify(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(item))
        self.texts[name] = text
        return self

    def change(self, name, change):
        self.version += 1
        self.published.pop(name, None)
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri_of(name))
        params = types.DidChangeTextDocumentParams(document, [change])
        self.notify(types.TEXT_DOCUMENT_DID_CHANGE, params)

    def replace(self, old, new):
        """Edits the first `old` in the current document, by an incremental change."""
        text = self.texts[self.name]
        start = text.index(old)
        span = types.Range(position_at(text, start), position_at(text, start + len(old)))
        self.change(self.name, types.TextDocumentContentChangePartial(span, new))
        self.texts[self.name] = text.replace(old, new, 1)
        return self

    def close(self, name):
        del self.texts[name]
        self.published.pop(name, None)
        document = types.TextDocumentIdentifier(self.uri_of(name))
        self.notify(types.TEXT_DOCUMENT_DID_CLOSE, types.DidCloseTextDocumentParams(document))

    def diagnostics(self, name=None):
        """Waits for the first that were published since the document changed or this was called."""
        name = name or self.name
        while name not in self.published:
            self.news.clear()
            self.run(self.news.wait())
        return list(self.published.pop(name).diagnostics)

    def spelling(self, span, name=None):
        text = self.text_of(name or self.name)
        return text[offset_at(text, span.start) : offset_at(text, span.end)]

    def describe(self, location):
        """As in `lib.mojo:3 area`."""
        name = self.name_of(location.uri)
        return f"{name}:{location.range.start.line + 1} {self.spelling(location.range, name)}"

    @property
    def document(self):
        return types.TextDocumentIdentifier(self.uri_of(self.name))

    def ask(self, method, kind, **more):
        params = kind(text_document=self.document, position=self.cursor, **more)
        return self.request(f"textDocument/{method}", params)

    def hover(self):
        result = self.ask("hover", types.HoverParams)
        return result and result.contents.value

    def definitions(self):
        return [self.describe(each) for each in self.ask("definition", types.DefinitionParams)]

    def references(self, declarations=True):
        context = types.ReferenceContext(declarations)
        found = self.ask("references", types.ReferenceParams, context=context)
        return sorted(self.describe(each) for each in found)

    def completions(self):
        return {item.label: item for item in self.ask("completion", types.CompletionParams).items}

    def edited(self, edit):
        """The texts that a workspace edit would give."""
        changes = {self.name_of(uri): edits for uri, edits in edit.changes.items()}
        return {name: apply_edits(self.text_of(name), edits) for name, edits in changes.items()}

    def rename(self, name):
        return self.edited(self.ask("rename", types.RenameParams, new_name=name))
