// Finds the values of a declaration's parameters from what is written and from the operands.
#pragma once

#include "compiler/sema/Value.h"

namespace fervor::sema {

class Checker;
class Sema;

/// The cost of conversions, by which overloads are ranked.
enum Cost : uint8_t { Exact = 0, Adjusted = 1, FromLiteral = 2, Converted = 4 };

class Binder {
public:
  /// With `reason`, a failure is explained there. Without, no text is made.
  Binder(Checker &checker, std::string *reason);

  struct Slot {
    Input input;
    Param value;
    /// What was written for it. A variadic parameter can have any number.
    SmallVector<const Operand *, 1> given;
    bool isOpen = false;
    /// Whether `value` is known to have the parameter's type.
    bool isChecked = false;
  };
  SmallVector<Slot, 8> slots;
  kgen::Substitution substitute;
  unsigned cost = 0;

  /// A null value, or none, leaves a parameter to be found.
  void addSlots(ArrayRef<Param> inputs, ArrayRef<Param> values = {});
  /// Gives the operands in `[]` to the slots from `first` on.
  bool assign(ArrayRef<Operand> operands, size_t first = 0);

  /// Learns what it can by matching `pattern` against `actual`. Checking comes later.
  void infer(Param pattern, Param actual);
  /// The same for a value that may have to be converted to `pattern`.
  void inferFromValue(Param pattern, const Operand &operand, bool allowImplicit);
  bool isResolved(Param pattern);
  Slot *slotOf(Param reference);

  enum class Missing : uint8_t {
    Fail,
    LeaveOpen,       ///< after applying the defaults
    LeaveOpenAsIs,   ///< with the defaults pending
    AssumeUntracked, ///< for origins, which no longer matter; and nothing is checked
  };
  /// Converts and checks each value, and fills in the defaults.
  bool finish(Missing missing);
  bool checkConstraints(ArrayRef<Param> constraints);

  SmallVector<Param> values(size_t first = 0) const;
  /// The Inputs of the slots that `finish` left open, which their `value`s refer to.
  SmallVector<Param> openInputs;

  /// Returns false, having recorded the parts as text if a reason is wanted.
  template <typename... Parts>
  bool fail(const Parts &...parts) {
    if (reason)
      ((*reason += spell(parts)), ...);
    return false;
  }
  bool explains() const { return reason != nullptr; }

private:
  std::string spell(Param value) const;
  static std::string spell(StringAttr name) { return "'" + name.str() + "'"; }
  static std::string spell(const Twine &text) { return text.str(); }
  static std::string spell(size_t number) { return std::to_string(number); }

  void bind(Slot &slot, Param value);
  void inferSignature(Signature pattern, Signature actual);
  bool inferThroughInitializer(Param pattern, const Operand &operand);
  bool convertGiven(Slot &slot);
  bool check(Slot &slot, const Value &value);
  Param convertOne(Slot &slot, const Value &value, Param type);
  void leaveOpen(Slot &slot);

  Checker &checker;
  Sema &sema;
  std::string *reason;
};

} // namespace fervor::sema
