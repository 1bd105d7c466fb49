// The language server. It holds the documents, and leaves all work on their code to jobs.
#pragma once

#include "tools/lsp/CleanBodies.h"
#include "tools/lsp/Input.h"
#include "tools/lsp/Job.h"
#include "tools/lsp/Queries.h"
#include "llvm/Support/LSP/Transport.h"

#include <deque>

namespace fervor::lsp {

/// The parameters of a message, each of which reads as empty if it is missing.
struct Params {
  const json::Value &at(std::initializer_list<StringRef> keys) const;
  StringRef text(std::initializer_list<StringRef> keys) const {
    return at(keys).getAsString().value_or("");
  }
  std::vector<Params> list(std::initializer_list<StringRef> keys) const;
  std::string documentPath() const { return pathOfUri(text({"textDocument", "uri"})); }

  json::Value value = nullptr;
};
bool fromJSON(const json::Value &value, Params &params, json::Path path);

class Server {
public:
  /// Messages come from `descriptor`.
  Server(Environment &environment, int descriptor, llvm::raw_ostream &output, unsigned lineLength);

  /// Serves until the client leaves, and returns the exit status.
  int run();

private:
  using Reply = llvm::lsp::Callback<json::Value>;

  /// The last check of a document.
  struct Checked {
    CheckRecord record;
    json::Array actions;
  };

  void initialize(const Params &params, Reply reply);
  void initialized(const Params &params);
  void shutdown(const Params &params, Reply reply);
  void configure(const Params &settings);
  void onConfiguration(const Params &params);
  void onFolders(const Params &params);
  void onOpen(const Params &params);
  void onChange(const Params &params);
  void onClose(const Params &params);
  void onFilesChanged(const Params &params);
  void ignore(const Params &) {}

  llvm::Expected<Cursor> cursorOf(const Params &params);
  void answer(Reply &reply, llvm::Expected<json::Value> result);
  template <json::Value (*query)(Environment &, const Cursor &)>
  void onQuery(const Params &params, Reply reply);
  template <llvm::Expected<json::Value> (Server::*request)(const Params &, const Cursor &)>
  void onRequest(const Params &params, Reply reply);
  llvm::Expected<json::Value> findReferences(const Params &params, const Cursor &cursor);
  llvm::Expected<json::Value> offerRename(const Params &params, const Cursor &cursor);
  llvm::Expected<json::Value> renameSymbol(const Params &params, const Cursor &cursor);
  llvm::Expected<json::Value> listSymbols(const Params &params, const Cursor &cursor);
  llvm::Expected<json::Value> format(const Params &params, const Cursor &cursor);
  llvm::Expected<json::Value> listActions(const Params &params, const Cursor &cursor);
  void onWorkspaceSymbols(const Params &params, Reply reply);

  /// Has a document checked again, and those that read it.
  void invalidate(const std::string &path);
  void schedule(const std::string &path, bool isUrgent);
  /// Checks documents until none is stale or `descriptor` is readable.
  void checkStale(int descriptor);
  void finishCheck(const std::string &path, llvm::Expected<json::Value> result);

  Environment &environment;
  Workspace &workspace;
  /// `transport` owns it.
  Input *input;
  llvm::lsp::JSONTransport transport;
  llvm::lsp::MessageHandler handler;
  std::vector<std::string> commandLinePaths;
  unsigned lineLength;
  bool isInitialized = false, isShutDown = false, nestsSymbols = false, canWatchFiles = false;
  std::map<std::string, Checked> checked;
  /// `check`, if there is one, works on the first.
  std::deque<std::string> stale;
  std::optional<Job> check;
};

} // namespace fervor::lsp
