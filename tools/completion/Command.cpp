// The scripts only pass the words to `fervor completion --complete`, so they never go out of date.
#include "tools/Tools.h"
#include "tools/common/Arguments.h"
#include "tools/completion/Candidates.h"

namespace fervor::tools {
namespace {

constexpr StringRef bashScript = R"script(_fervor() {
  local words=() lines word index current=${COMP_WORDS[COMP_CWORD]}
  # Bash divides a word at each "=".
  for ((index = 1; index <= COMP_CWORD; index++)); do
    word=${COMP_WORDS[index]}
    if ((index > 1)) && [[ $word == = || ${COMP_WORDS[index - 1]} == = ]]; then
      words[-1]+=$word
    else
      words+=("$word")
    fi
  done
  [[ $current == = ]] && current=
  mapfile -t lines < <("${1/#\~/$HOME}" completion --complete -- "${words[@]}" 2>/dev/null)
  COMPREPLY=()
  for word in "${lines[@]:1}"; do
    word=${word%%$'\t'*}
    COMPREPLY+=("${word#*=}")
  done
  [[ ${lines[0]-none} == none ]] && return
  compopt -o filenames 2>/dev/null
  [[ ${lines[0]} == folders ]] && word=-d || word=-f
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$word" -- "$current")
}
complete -F _fervor fervor
)script";

constexpr StringRef zshScript = R"script(#compdef fervor
_fervor() {
  local -a lines described
  lines=("${(@f)$(${~words[1]} completion --complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)}")
  described=(${${lines[2,-1]%$'\t'}/$'\t'/:})
  _describe fervor described
  compset -P '-*='
  case $lines[1] in
    files) _files ;;
    folders) _files -/ ;;
  esac
}
if [[ $funcstack[1] == _fervor ]]; then _fervor; else compdef _fervor fervor; fi
)script";

constexpr StringRef fishScript = R"script(function __fervor_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l lines ($words[1] completion --complete -- $words[2..] "$current" 2>/dev/null)
    string join -- \n $lines[2..]
    switch "$lines[1]"
        case files
            __fish_complete_path "$current"
        case folders
            __fish_complete_directories "$current"
    end
end
complete -c fervor -f -a '(__fervor_complete)'
)script";

constexpr Option options[] = {
    {"--complete", "", "for the scripts: list what may complete the last of the words after --"},
};

/// The first line says which paths complete too. Each other is a word, a tab and its help.
void printCandidates(const Arguments &arguments) {
  static constexpr StringRef pathKinds[] = {"none", "folders", "files"};
  completion::Candidates found =
      completion::findCandidates(arguments.operands, arguments.executableName);
  llvm::outs() << pathKinds[size_t(found.paths)] << '\n';
  for (const auto &[word, help] : found.words)
    llvm::outs() << word << '\t' << help << '\n';
}

int run(ArrayRef<char *> commandLine) {
  Arguments arguments(completionCommand, commandLine);
  StringRef shell = arguments.operands.size() == 1 ? arguments.operands.front() : "";
  if (arguments.has("--complete") && !arguments.operands.empty())
    printCandidates(arguments);
  else if (shell == "bash" || shell == "zsh" || shell == "fish")
    llvm::outs() << (shell == "bash" ? bashScript : shell == "zsh" ? zshScript : fishScript);
  else
    arguments.refuse("expected one of bash, zsh and fish");
  return 0;
}

} // namespace

constinit const Subcommand completionCommand{
    "completion", "bash|zsh|fish", "print a script that completes these commands", options, run};

} // namespace fervor::tools
