// The outcome of compiling a program, kept so that the same command can skip every stage.
#pragma once

#include "compiler/driver/Objects.h"

namespace fervor::driver {

struct BuildRecord {
  /// Null unless there is one, its objects are still cached, and every file is as it was.
  static std::optional<BuildRecord> recall(StringRef key);
  /// `fileFacts` is from support/FileFacts.h.
  void store(StringRef key, StringRef fileFacts) const;

  std::vector<Object> objects;
  /// As they were printed.
  std::string warnings;
  bool usesPrebuilt = false;
  bool usesDevices = false;
};

} // namespace fervor::driver
