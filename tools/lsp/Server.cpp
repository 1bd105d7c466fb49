#include "tools/lsp/Server.h"

#include "compiler/driver/Version.h"
#include "tools/lsp/Diagnose.h"
#include "tools/lsp/References.h"
#include "llvm/Support/Path.h"

namespace fervor::lsp {

using llvm::lsp::ErrorCode;
using llvm::lsp::LSPError;

const json::Value &Params::at(std::initializer_list<StringRef> keys) const {
  static const json::Value nothing = nullptr;
  const json::Value *found = &value;
  for (StringRef key : keys)
    if (!found->getAsObject() || !(found = found->getAsObject()->get(key)))
      return nothing;
  return *found;
}

std::vector<Params> Params::list(std::initializer_list<StringRef> keys) const {
  std::vector<Params> items;
  if (const json::Array *array = at(keys).getAsArray())
    for (const json::Value &item : *array)
      items.push_back({item});
  return items;
}

bool fromJSON(const json::Value &value, Params &params, json::Path) {
  params.value = value;
  return true;
}

template <typename T>
static std::optional<T> decode(const json::Value &value) {
  T result;
  json::Path::Root root;
  return fromJSON(value, result, root) ? std::optional(std::move(result)) : std::nullopt;
}

Server::Server(Environment &environment, int descriptor, llvm::raw_ostream &output,
               unsigned lineLength)
    : environment(environment), workspace(environment.workspace),
      input(new Input(descriptor, [this, descriptor] { checkStale(descriptor); })),
      transport(std::unique_ptr<Input>(input), output), handler(transport),
      commandLinePaths(workspace.importPaths), lineLength(lineLength) {
  handler.method("initialize", this, &Server::initialize);
  handler.notification("initialized", this, &Server::initialized);
  handler.method("shutdown", this, &Server::shutdown);
  handler.notification("$/setTrace", this, &Server::ignore);
  handler.notification("workspace/didChangeConfiguration", this, &Server::onConfiguration);
  handler.notification("workspace/didChangeWorkspaceFolders", this, &Server::onFolders);
  handler.notification("workspace/didChangeWatchedFiles", this, &Server::onFilesChanged);
  handler.notification("textDocument/didOpen", this, &Server::onOpen);
  handler.notification("textDocument/didChange", this, &Server::onChange);
  handler.notification("textDocument/didSave", this, &Server::onFilesChanged);
  handler.notification("textDocument/didClose", this, &Server::onClose);
  handler.method("textDocument/hover", this, &Server::onQuery<hover>);
  handler.method("textDocument/definition", this, &Server::onQuery<definition>);
  handler.method("textDocument/documentHighlight", this, &Server::onQuery<highlights>);
  handler.method("textDocument/completion", this, &Server::onQuery<complete>);
  handler.method("textDocument/signatureHelp", this, &Server::onQuery<signatureHelp>);
  handler.method("textDocument/references", this, &Server::onRequest<&Server::findReferences>);
  handler.method("textDocument/prepareRename", this, &Server::onRequest<&Server::offerRename>);
  handler.method("textDocument/rename", this, &Server::onRequest<&Server::renameSymbol>);
  handler.method("textDocument/documentSymbol", this, &Server::onRequest<&Server::listSymbols>);
  handler.method("textDocument/formatting", this, &Server::onRequest<&Server::format>);
  handler.method("textDocument/codeAction", this, &Server::onRequest<&Server::listActions>);
  handler.method("workspace/symbol", this, &Server::onWorkspaceSymbols);
}

int Server::run() {
  // The transport also stops at a message that is not JSON-RPC.
  while (!input->isOver())
    llvm::consumeError(transport.run(handler));
  return isShutDown ? 0 : 1;
}

void Server::initialize(const Params &params, Reply reply) {
  isInitialized = true;
  for (const Params &folder : params.list({"workspaceFolders"}))
    workspace.addFolder(folder.text({"uri"}));
  if (StringRef root = params.text({"rootUri"}); workspace.folders.empty() && !root.empty())
    workspace.addFolder(root);
  configure({params.at({"initializationOptions"})});
  nestsSymbols = params.at({"capabilities", "textDocument", "documentSymbol",
                            "hierarchicalDocumentSymbolSupport"}) == true;
  canWatchFiles = params.at({"capabilities", "workspace", "didChangeWatchedFiles",
                             "dynamicRegistration"}) == true;
  constexpr int incremental = 2;
  json::Object capabilities{
      {"positionEncoding", "utf-16"},
      {"textDocumentSync",
       json::Object{{"openClose", true}, {"change", incremental}, {"save", true}}},
      {"completionProvider", json::Object{{"triggerCharacters", json::Array{"."}}}},
      {"signatureHelpProvider", json::Object{{"triggerCharacters", {"(", "[", ","}}}},
      {"renameProvider", json::Object{{"prepareProvider", true}}},
      {"codeActionProvider", json::Object{{"codeActionKinds", json::Array{"quickfix"}}}},
      {"workspace",
       json::Object{{"workspaceFolders",
                     json::Object{{"supported", true}, {"changeNotifications", true}}}}}};
  for (StringRef name : {"hover", "definition", "references", "documentHighlight", "documentSymbol",
                         "workspaceSymbol", "documentFormatting"})
    capabilities[name.str() + "Provider"] = true;
  reply(
      json::Object{{"capabilities", std::move(capabilities)},
                   {"serverInfo", json::Object{{"name", "fervor"}, {"version", FERVOR_VERSION}}}});
}

void Server::initialized(const Params &) {
  if (!canWatchFiles)
    return;
  json::Array watchers{json::Object{{"globPattern", "**/*.{mojo,mojoc,🔥}"}}};
  json::Object registration{{"id", "sources"},
                            {"method", "workspace/didChangeWatchedFiles"},
                            {"registerOptions", json::Object{{"watchers", std::move(watchers)}}}};
  handler.outgoingRequest<json::Value, Params>(
      "client/registerCapability", [](const json::Value &, llvm::Expected<Params> answer) {
        llvm::consumeError(answer.takeError());
      })(json::Object{{"registrations", json::Array{std::move(registration)}}}, 1);
}

void Server::shutdown(const Params &, Reply reply) {
  isShutDown = true;
  check.reset();
  stale.clear();
  reply(nullptr);
}

void Server::configure(const Params &settings) {
  if (std::optional<int64_t> length = settings.at({"lineLength"}).getAsInteger(); length > 0)
    lineLength = std::min<int64_t>(*length, std::numeric_limits<int>::max());
  if (!settings.at({"importPaths"}).getAsArray())
    return;
  workspace.importPaths = commandLinePaths;
  for (const Params &entry : settings.list({"importPaths"})) {
    StringRef path = entry.text({});
    if (llvm::sys::path::is_absolute(path) || workspace.folders.empty())
      workspace.importPaths.push_back(canonicalPath(path));
    else
      for (const std::string &folder : llvm::make_first_range(workspace.folders))
        workspace.importPaths.push_back(canonicalPath(folder + "/" + path.str()));
  }
}

void Server::onConfiguration(const Params &params) {
  configure({params.at({"settings", "fervor"})});
  onFilesChanged({});
}

void Server::onFolders(const Params &params) {
  for (const Params &folder : params.list({"event", "removed"}))
    workspace.folders.erase(pathOfUri(folder.text({"uri"})));
  for (const Params &folder : params.list({"event", "added"}))
    workspace.addFolder(folder.text({"uri"}));
  onFilesChanged({});
}

void Server::onOpen(const Params &params) {
  std::string path = params.documentPath();
  workspace.documents[path] = {params.text({"textDocument", "uri"}).str(),
                               params.text({"textDocument", "text"}).str(),
                               params.at({"textDocument", "version"}).getAsInteger().value_or(0)};
  invalidate(path);
}

void Server::onChange(const Params &params) {
  auto open = workspace.documents.find(params.documentPath());
  if (open == workspace.documents.end())
    return;
  Document &document = open->second;
  document.version = params.at({"textDocument", "version"}).getAsInteger().value_or(0);
  for (const Params &change : params.list({"contentChanges"})) {
    std::optional<Range> range = decode<Range>(change.at({"range"}));
    document.text = range ? Text(std::move(document.text)).replaced(*range, change.text({"text"}))
                          : change.text({"text"}).str();
  }
  invalidate(open->first);
}

void Server::onClose(const Params &params) {
  std::string path = params.documentPath();
  if (!workspace.documents.erase(path))
    return;
  checked.erase(path);
  invalidate(path);
  transport.notify(
      "textDocument/publishDiagnostics",
      json::Object{{"uri", params.text({"textDocument", "uri"})}, {"diagnostics", json::Array()}});
}

/// A file that comes or goes may change what any import finds, so nothing is taken on trust.
void Server::onFilesChanged(const Params &) {
  check.reset();
  for (Checked &each : llvm::make_second_range(checked))
    each.record.cleanBodies.clear();
  for (const std::string &path : llvm::make_first_range(workspace.documents))
    schedule(path, /*isUrgent=*/false);
}

void Server::invalidate(const std::string &path) {
  check.reset();
  std::erase(stale, path);
  if (workspace.documents.contains(path))
    schedule(path, /*isUrgent=*/true);
  for (const auto &[other, last] : checked)
    if (last.record.imports.contains(path))
      schedule(other, /*isUrgent=*/false);
}

void Server::schedule(const std::string &path, bool isUrgent) {
  if (!isShutDown && !llvm::is_contained(stale, path))
    stale.insert(isUrgent ? stale.begin() : stale.end(), path);
}

void Server::checkStale(int descriptor) {
  for (; !stale.empty(); stale.pop_front(), check.reset()) {
    const std::string &path = stale.front();
    if (!check)
      check.emplace([&] { return diagnose(environment, path, checked[path].record); });
    if (!check->wait(descriptor))
      return;
    finishCheck(path, check->result());
  }
}

void Server::finishCheck(const std::string &path, llvm::Expected<json::Value> result) {
  const Document &document = workspace.documents.at(path);
  json::Object outcome;
  if (result)
    outcome = std::move(*result->getAsObject());
  else
    outcome["diagnostics"] =
        json::Array{json::Object{{"range", Range()},
                                 {"severity", 1},
                                 {"source", "fervor"},
                                 {"message", llvm::toString(result.takeError())}}};
  transport.notify("textDocument/publishDiagnostics",
                   json::Object{{"uri", document.uri},
                                {"version", document.version},
                                {"diagnostics", std::move(outcome["diagnostics"])}});
  Checked &last = checked[path];
  json::Array *actions = outcome.getArray("actions");
  last.actions = actions ? std::move(*actions) : json::Array();
  if (const json::Value *record = outcome.get("record"))
    last.record = decode<CheckRecord>(*record).value_or(CheckRecord());
}

llvm::Expected<Cursor> Server::cursorOf(const Params &params) {
  if (!isInitialized)
    return llvm::make_error<LSPError>("the server is not initialized",
                                      ErrorCode::ServerNotInitialized);
  if (isShutDown)
    return llvm::make_error<LSPError>("the server has shut down", ErrorCode::InvalidRequest);
  std::string path = params.documentPath();
  llvm::Expected<std::string> text = workspace.read(path);
  if (!text)
    return llvm::make_error<LSPError>(("cannot read '" + params.text({"textDocument", "uri"}) +
                                       "': " + llvm::toString(text.takeError()))
                                          .str(),
                                      ErrorCode::InvalidParams);
  return Cursor{path, Text(std::move(*text)),
                decode<Position>(params.at({"position"})).value_or(Position())};
}

void Server::answer(Reply &reply, llvm::Expected<json::Value> result) {
  if (result)
    return reply(std::move(result));
  reply(llvm::make_error<LSPError>(validText(llvm::toString(result.takeError())),
                                   ErrorCode::RequestFailed));
}

template <json::Value (*query)(Environment &, const Cursor &)>
void Server::onQuery(const Params &params, Reply reply) {
  llvm::Expected<Cursor> cursor = cursorOf(params);
  if (!cursor)
    return reply(cursor.takeError());
  Job job([&] { return query(environment, *cursor); });
  answer(reply, job.result());
}

template <llvm::Expected<json::Value> (Server::*request)(const Params &, const Cursor &)>
void Server::onRequest(const Params &params, Reply reply) {
  llvm::Expected<Cursor> cursor = cursorOf(params);
  if (!cursor)
    return reply(cursor.takeError());
  answer(reply, (this->*request)(params, *cursor));
}

llvm::Expected<json::Value> Server::findReferences(const Params &params, const Cursor &cursor) {
  return references(environment, cursor, params.at({"context", "includeDeclaration"}) == true);
}

llvm::Expected<json::Value> Server::offerRename(const Params &, const Cursor &cursor) {
  return prepareRename(environment, cursor);
}

llvm::Expected<json::Value> Server::renameSymbol(const Params &params, const Cursor &cursor) {
  return rename(environment, cursor, params.text({"newName"}));
}

llvm::Expected<json::Value> Server::listSymbols(const Params &, const Cursor &cursor) {
  return Job([&] { return documentSymbols(environment, cursor.path, cursor.text, nestsSymbols); })
      .result();
}

void Server::onWorkspaceSymbols(const Params &params, Reply reply) {
  answer(reply,
         Job([&] { return workspaceSymbols(environment, params.text({"query"})); }).result());
}

llvm::Expected<json::Value> Server::format(const Params &, const Cursor &cursor) {
  return Job([&] { return formatDocument(cursor.text, lineLength); }).result();
}

llvm::Expected<json::Value> Server::listActions(const Params &params, const Cursor &cursor) {
  json::Array actions;
  std::vector<Params> kinds = params.list({"context", "only"});
  if (!kinds.empty() &&
      llvm::none_of(kinds, [](const Params &kind) { return kind.text({}) == "quickfix"; }))
    return actions;
  if (llvm::is_contained(stale, cursor.path))
    checkStale(-1);
  Range wanted = decode<Range>(params.at({"range"})).value_or(Range());
  if (auto last = checked.find(cursor.path); last != checked.end())
    for (const json::Value &action : last->second.actions) {
      Params diagnostic = Params{action}.list({"diagnostics"}).front();
      Range range = decode<Range>(diagnostic.at({"range"})).value_or(Range());
      if (range.start.line <= wanted.end.line && wanted.start.line <= range.end.line)
        actions.push_back(action);
    }
  return actions;
}

} // namespace fervor::lsp
