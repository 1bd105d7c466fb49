#include "tools/repl/LineEditor.h"

#include "llvm/Support/Process.h"
#include "llvm/Support/Unicode.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

namespace fervor::repl {
namespace {

constexpr int control(char letter) { return letter & 0x1F; }
constexpr int escape = 0x1B, backspace = 0x7F, deleteKey = 0x100, unknownKey = 0x101;

bool isWaiting(int milliseconds) {
  pollfd watched{STDIN_FILENO, POLLIN};
  return poll(&watched, 1, milliseconds) > 0;
}

/// An arrow or its kin comes back as the control key that does the same.
int readKey() {
  int key = std::getchar();
  if (key != escape)
    return key;
  constexpr int sequenceMilliseconds = 50;
  if (!isWaiting(sequenceMilliseconds) || !llvm::is_contained({'[', 'O'}, std::getchar()))
    return unknownKey;
  std::string sequence;
  while ((key = std::getchar()) != EOF && (sequence += static_cast<char>(key), key < '@'))
    continue;
  return llvm::StringSwitch<int>(sequence)
      .Case("A", control('P'))
      .Case("B", control('N'))
      .Case("C", control('F'))
      .Case("D", control('B'))
      .Cases({"H", "1~", "7~"}, control('A'))
      .Cases({"F", "4~", "8~"}, control('E'))
      .Case("3~", deleteKey)
      .Default(unknownKey);
}

size_t widthOf(StringRef text) {
  int width = llvm::sys::unicode::columnWidthUTF8(text);
  return width < 0 ? text.size() : width;
}

bool continuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

} // namespace

LineEditor::LineEditor()
    : isInteractive(isatty(STDIN_FILENO)), canEdit(isInteractive && isatty(STDOUT_FILENO) &&
                                                   llvm::sys::Process::GetEnv("TERM") != "dumb") {
  // Entries share the input with this, and with each other's processes.
  std::setvbuf(stdin, nullptr, _IONBF, 0);
}

bool LineEditor::hasMore() const { return isWaiting(isInteractive ? 10 : 250); }

LineEditor::Status LineEditor::readPlainly(std::string &line) {
  int byte = 0;
  while ((byte = std::getchar()) != EOF && byte != '\n')
    line += static_cast<char>(byte);
  if (line.ends_with('\r'))
    line.pop_back();
  return byte == EOF && line.empty() ? Status::End : Status::Line;
}

LineEditor::Status LineEditor::read(StringRef prompt, std::string &line) {
  line.clear();
  std::clearerr(stdin);
  termios cooked;
  if (!canEdit || tcgetattr(STDIN_FILENO, &cooked) != 0) {
    if (isInteractive)
      llvm::errs() << prompt;
    return readPlainly(line);
  }
  termios raw = cooked;
  raw.c_lflag &= ~(ICANON | ECHO | ISIG | IEXTEN);
  raw.c_cc[VMIN] = 1;
  raw.c_cc[VTIME] = 0;
  tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  Status status = edit(prompt);
  cursor = text.size();
  draw(prompt);
  llvm::outs() << (status == Status::Cancelled ? "^C\n" : "\n");
  llvm::outs().flush();
  tcsetattr(STDIN_FILENO, TCSANOW, &cooked);
  line = std::exchange(text, {});
  if (status == Status::Line && !StringRef(line).trim().empty() &&
      (history.empty() || history.back() != line))
    history.push_back(line);
  return status;
}

LineEditor::Status LineEditor::edit(StringRef prompt) {
  cursor = 0;
  recalled = history.size();
  // Drawing would wipe output that has no line end. A row of blanks wraps only after such output.
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  llvm::outs().indent(size.ws_col);
  draw(prompt);
  while (true) {
    if (!isWaiting(0))
      draw(prompt);
    int key = readKey();
    if (key == '\n' || key == '\r')
      return Status::Line;
    if (key == control('C'))
      return Status::Cancelled;
    if (key == EOF || (key == control('D') && text.empty()))
      return Status::End;
    if (!applyKey(key) && key >= ' ' && key <= 0xFF)
      text.insert(cursor++, 1, static_cast<char>(key));
  }
}

size_t LineEditor::previous(size_t offset) const {
  while (offset > 0 && continuesCharacter(text[--offset]))
    continue;
  return offset;
}

size_t LineEditor::next(size_t offset) const {
  while (offset < text.size() && continuesCharacter(text[++offset]))
    continue;
  return offset;
}

void LineEditor::recall(size_t index) {
  recalled = std::min(index, history.size());
  text = recalled < history.size() ? history[recalled] : "";
  cursor = text.size();
}

bool LineEditor::applyKey(int key) {
  auto erase = [&](size_t begin, size_t end) { text.erase(cursor = begin, end - begin); };
  switch (key) {
  case control('A'):
    cursor = 0;
    break;
  case control('E'):
    cursor = text.size();
    break;
  case control('B'):
    cursor = previous(cursor);
    break;
  case control('F'):
    cursor = next(cursor);
    break;
  case control('P'):
    recall(std::max<size_t>(recalled, 1) - 1);
    break;
  case control('N'):
    recall(recalled + 1);
    break;
  case backspace:
  case control('H'):
    erase(previous(cursor), cursor);
    break;
  case deleteKey:
  case control('D'):
    erase(cursor, next(cursor));
    break;
  case control('K'):
    erase(cursor, text.size());
    break;
  case control('U'):
    erase(0, cursor);
    break;
  case control('W'):
    erase(StringRef(text).take_front(cursor).rtrim().rfind(' ') + 1, cursor);
    break;
  case control('L'):
    llvm::outs() << "\x1B[H\x1B[2J";
    break;
  case '\t':
    text.insert(cursor, "    ");
    cursor += 4;
    break;
  default:
    return false;
  }
  return true;
}

/// A line that is too long for the terminal scrolls sideways.
void LineEditor::draw(StringRef prompt) const {
  winsize size{};
  size_t columns = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > prompt.size() + 2
                       ? size.ws_col
                       : 80;
  size_t room = columns - prompt.size() - 1, begin = cursor, end = cursor;
  StringRef line = text;
  while (begin > 0 && widthOf(line.slice(previous(begin), cursor)) <= room)
    begin = previous(begin);
  while (end < line.size() && widthOf(line.slice(begin, next(end))) <= room)
    end = next(end);
  llvm::raw_ostream &out = llvm::outs();
  out << '\r' << prompt << line.slice(begin, end) << "\x1B[K";
  if (size_t after = widthOf(line.slice(cursor, end)))
    out << "\x1B[" << after << 'D';
  out.flush();
}

} // namespace fervor::repl
