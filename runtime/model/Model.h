// Runs and saves a model.
#pragma once

#include "runtime/executor/Executable.h"
#include "runtime/model/Description.h"

namespace fervor::runtime {

/// Several threads may run one at once.
class Model {
public:
  /// There is a tensor on the host for each of the description's weights.
  static Result<Model> create(ModelDescription description, std::vector<Tensor> weights);
  /// The weights stay in the file, which must not be changed in place while the model lives.
  static Result<Model> load(const std::string &path);
  static std::optional<Model> loadFromCache(std::string_view key);

  /// Writes under another name, and then renames.
  Status save(const std::string &path) const;
  void saveToCache(std::string_view key) const;

  /// `key` starts the run's random numbers.
  Result<std::vector<Tensor>> run(std::span<const Tensor *const> inputs, uint64_t key,
                                  const std::function<bool()> &shouldStop = {}) const;

  const ModelDescription &description() const { return facts; }

private:
  class Run;
  Model() = default;
  static Result<Model> fromContent(const Mapping &content);
  std::vector<std::string_view> content(size_t offset, std::string &storage) const;

  ModelDescription facts;
  std::vector<Tensor> weights;
  std::vector<std::optional<Executable>> stages;
};

} // namespace fervor::runtime
