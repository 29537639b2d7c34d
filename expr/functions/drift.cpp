#include "expr/call.h"
#include "expr/drift_state.h"
#include "expr/text_builder.h"

namespace headrace::expr {
namespace {

using Aspect = DriftState::Aspect;

template <Aspect kAspect>
bool has_changed(Evaluation& evaluation, const FieldPath* path, bool ignore_missing) {
  return evaluation.drift->has_changed(kAspect, *path, evaluation.record->root, ignore_missing);
}

template <Aspect kAspect>
Term compile_drift(Builder& builder, const Call& call) {
  // Each path is remembered for the whole run, so records may not bring their own.
  builder.known(call.arguments[0], to_text);
  return apply(builder, call, has_changed<kAspect>);
}

Text info(Evaluation& evaluation) {
  TextBuilder out(evaluation);
  out.append(evaluation.drift->info);
  return out.text();
}

}  // namespace

std::span<const Function> drift_functions() {
  static const Function functions[] = {
      {"drift:size(path, ignoreMissing)",
       "In a rule, whether the list or map has another size than in the record before. With "
       "ignoreMissing, a record where it is absent or null is passed over.",
       compile_drift<Aspect::Size>, Needs::Drift},
      {"drift:names(path, ignoreMissing)", "Likewise, whether the map gained or lost a name.",
       compile_drift<Aspect::Names>, Needs::Drift},
      {"drift:order(path, ignoreMissing)",
       "Likewise, whether the map's names or their order changed.", compile_drift<Aspect::Order>,
       Needs::Drift},
      {"drift:type(path, ignoreMissing)", "Likewise, whether the field's type changed.",
       compile_drift<Aspect::Type>, Needs::Drift},
      {"alert:info()", "In a rule's alert, what drifted or what else the rule found.", info,
       Needs::Drift},
  };
  return functions;
}

}  // namespace headrace::expr
