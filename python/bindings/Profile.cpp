#include "runtime/executor/Profile.h"

#include "python/bindings/Bindings.h"

#include <unordered_map>

namespace fervor::python {

static nb::tuple stopProfile() {
  auto [events, dropped] = profile::stop();
  std::unordered_map<const std::string *, size_t> numbers;
  nb::list reports, rows;
  for (const profile::Event &event : events) {
    auto [entry, isNew] = numbers.try_emplace(event.report.get(), numbers.size());
    if (isNew)
      reports.append(nb::bytes(event.report->data(), event.report->size()));
    rows.append(nb::make_tuple(entry->second, event.launch, event.thread, event.start, event.end));
  }
  return nb::make_tuple(reports, rows, dropped);
}

void defineProfile(nb::module_ &module) {
  module.def("start_profile", profile::start);
  module.def("stop_profile", stopProfile);
}

} // namespace fervor::python
