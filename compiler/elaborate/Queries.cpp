// The queries that depend on layout, on the target or on the command line.
#include "compiler/dialects/kgen/Layout.h"
#include "compiler/dialects/kgen/Symbols.h"
#include "compiler/elaborate/Elaborator.h"

namespace fervor::elaborate {
namespace {

using kgen::Lifecycle;
using kgen::Param;
using kgen::ParamKind;

class Query {
public:
  Query(Elaborator &elaborator, Param node)
      : elaborator(elaborator), params(elaborator.params), trace(elaborator.trace), node(node),
        name(node.text().getValue()) {
    name.consume_front("kgen.");
  }

  Param answer() {
    const Target &target = elaborator.options.target;
    switch (node.operands().size()) {
    case 0:
      if (name == "target.simd_bit_width")
        return params.index(target.simdBitWidth);
      if (name == "target.triple" || name == "target.cpu")
        return params.string(name == "target.cpu" ? target.cpu : target.triple);
      return unknown();
    case 1:
      return answerAbout(node.operand(0));
    case 2:
      if (name.starts_with("field_"))
        return answerAboutField(node.operand(0), node.operand(1));
      if (name == "device_kernel")
        return nameOnDevice(node.operand(0), node.operand(1));
      return name == "string.concat" ? foldWithRawStrings() : unknown();
    default:
      return unknown();
    }
  }

private:
  Param unknown() {
    trace.error() << "there is no query '" << node.text().getValue() << "' with such operands";
    return {};
  }

  Param answerAbout(Param subject) {
    if (name == "size_of" || name == "align_of") {
      ConcreteType *type = elaborator.types.get(subject);
      return type ? params.index(name == "size_of" ? type->size : kgen::alignOf(type->lowered))
                  : Param();
    }
    if (name == "is_trivially_copyable")
      return isTrivial(subject, Lifecycle::Copy);
    if (name == "is_trivially_movable")
      return isTrivial(subject, Lifecycle::Move);
    if (name == "is_trivially_deinitable")
      return isTrivial(subject, Lifecycle::Destroy);
    if (name == "is_struct")
      return params.boolean(subject.is(ParamKind::StructType));
    if (name == "field_count")
      return notAStruct(subject);
    if (name == "type_name" || name == "base_name")
      return params.string(typeName(subject, name == "type_name"));
    if (name == "function_name") {
      Param type = subject.is(ParamKind::Aggregate) ? subject.type() : subject;
      Param function = type.is(ParamKind::FunctionLiteralType) ? type.operand(0) : subject;
      // A generic function has a name too.
      function = function.is(ParamKind::Lambda) ? function.operand(1)
                                                : elaborator.evaluator.function(function);
      if (function && !function.text()) {
        trace.error() << trace.describe(subject) << " is not a function that has a name";
        return {};
      }
      return function ? params.string(kgen::baseName(function.text())) : Param();
    }
    if (name == "literal_cast")
      return elaborator.types.get(node.type()) ? unknown() : Param();
    if (name.starts_with("string."))
      return foldWithRawStrings();
    if (name == "target.has_feature" || name == "is_defined" || name == "define") {
      FailureOr<std::string> key = elaborator.evaluator.text(subject);
      return succeeded(key) ? lookUp(*key) : Param();
    }
    return unknown();
  }

  Param nameOnDevice(Param subject, Param wordCount) {
    if (!elaborator.options.onDeviceKernel) {
      trace.error() << "a GPU kernel cannot be launched from here";
      return {};
    }
    Param function = elaborator.evaluator.function(subject);
    FailureOr<int64_t> words = elaborator.evaluator.integer(wordCount);
    if (!function || failed(words))
      return {};
    if (function.has(Param::HasCapture)) {
      trace.error() << "a GPU kernel cannot capture run-time values; pass them as arguments";
      return {};
    }
    return params.string(elaborator.options.onDeviceKernel(function, *words).getValue());
  }

  Param lookUp(StringRef key) {
    const Options &options = elaborator.options;
    if (name == "target.has_feature")
      return params.boolean(
          llvm::is_contained(llvm::split(options.target.features, ','), ("+" + key).str()));
    if (name == "is_defined")
      return params.boolean(options.defines.contains(key));
    return params.string(options.defines.lookup(key));
  }

  /// `Params` folds the string queries, but only on raw strings.
  Param foldWithRawStrings() {
    SmallVector<Param, 2> strings;
    for (Param operand : node.operands()) {
      FailureOr<std::string> text = elaborator.evaluator.text(operand);
      if (failed(text))
        return {};
      strings.push_back(params.string(*text));
    }
    Param folded = params.op(node.text(), node.type(), strings);
    return folded.is(ParamKind::Op) ? unknown() : folded;
  }

  Param isTrivial(Param subject, Lifecycle operation) {
    ConcreteType *type = elaborator.types.get(subject);
    FailureOr<int64_t> conforms =
        type ? elaborator.evaluator.integer(
                   params.conformsTo(subject, params.declarations.lifecycleTrait(operation)))
             : FailureOr<int64_t>();
    if (failed(conforms) || !*conforms)
      return failed(conforms) ? Param() : params.boolean(false);
    FailureOr<LifecyclePlan> plan = elaborator.types.plan(*type, operation);
    return succeeded(plan) ? params.boolean(plan->weight == 0) : Param();
  }

  /// Unlike a diagnostic, reflection spells a struct out, and never uses an alias for it.
  std::string typeName(Param value, bool withParameters) {
    bool isStruct = value.is(ParamKind::StructType);
    if (!isPrintable(value) && (withParameters || !isStruct))
      return isStruct ? (kgen::baseName(value.text()) + "[...]").str() : "...";
    if (!isStruct && !value.is(ParamKind::List))
      return params.declarations.describe(value);
    SmallVector<std::string> parts;
    for (Param operand : withParameters ? value.operands() : ArrayRef<Param>())
      if (std::string part = operand.isOrigin() ? "_" : typeName(operand, true); !part.empty())
        parts.push_back(std::move(part));
    std::string joined = llvm::join(parts, ", ");
    if (!isStruct)
      return joined;
    StringRef module = value.text().getValue().split("::").first.ltrim('$');
    std::string prefix = withParameters && !module.starts_with("std.") ? module.str() + "." : "";
    return prefix + kgen::baseName(value.text()).str() + (parts.empty() ? "" : "[" + joined + "]");
  }

  Param notAStruct(Param subject) {
    trace.error() << trace.describe(subject) << " has no fields, since it is not a struct";
    return {};
  }

  Param answerAboutField(Param subject, Param key) {
    if (!subject.is(ParamKind::StructType))
      return notAStruct(subject);
    if (name == "field_index") {
      FailureOr<std::string> wanted = elaborator.evaluator.text(key);
      if (failed(wanted))
        return {};
      for (auto [index, field] : llvm::enumerate(params.declarations.fields(subject)))
        if (field.name == *wanted)
          return params.index(index);
      trace.error() << trace.describe(subject) << " has no field '" << *wanted << "'";
      return {};
    }
    FailureOr<int64_t> index = elaborator.evaluator.integer(key);
    ConcreteType *type = succeeded(index) ? elaborator.types.get(subject) : nullptr;
    if (!type)
      return {};
    if (static_cast<uint64_t>(*index) >= type->fieldCount()) {
      trace.error() << "field index " << *index << " is out of bounds for "
                    << trace.describe(subject) << ", which has " << type->fieldCount() << " fields";
      return {};
    }
    return name == "field_offset" ? params.index(type->offsetOf(*index)) : unknown();
  }

  Elaborator &elaborator;
  kgen::Params &params;
  Trace &trace;
  Param node;
  StringRef name;
};

} // namespace

Param answerQuery(Elaborator &elaborator, Param node) { return Query(elaborator, node).answer(); }

} // namespace fervor::elaborate
