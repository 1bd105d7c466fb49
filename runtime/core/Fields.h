// The file form of a record: its fields in order, with a count before each list and string.
// A function `fields(io, record)` lists them, and serves both directions.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fervor::runtime {

template <typename T, typename Record>
concept Is = std::is_same_v<std::remove_const_t<T>, Record>;

struct FieldWriter {
  uint32_t version;
  std::string bytes;

  void operator()(const auto &...values) { (write(values), ...); }

  template <typename T>
  void write(const T &value) {
    if constexpr (std::is_scalar_v<T>) {
      bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
    } else if constexpr (Is<T, std::string>) {
      write(uint64_t{value.size()});
      bytes += value;
    } else if constexpr (requires { value.size(); }) {
      write(uint64_t{value.size()});
      for (const auto &element : value)
        write(element);
    } else {
      fields(*this, value);
    }
  }
};

struct FieldReader {
  std::string_view rest;
  uint32_t version;
  bool ranOut = false;

  void operator()(auto &...values) { (read(values), ...); }

  std::string_view take(uint64_t size) {
    ranOut |= size > rest.size();
    std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
  }

  uint64_t readCount() {
    uint64_t count = 0;
    read(count);
    return count;
  }

  template <typename T>
  void read(T &value) {
    if constexpr (std::is_scalar_v<T>) {
      take(sizeof value).copy(reinterpret_cast<char *>(&value), sizeof value);
    } else if constexpr (Is<T, std::string>) {
      value = take(readCount());
    } else if constexpr (requires { value.size(); }) {
      for (uint64_t count = readCount(); count > 0 && !ranOut; --count)
        read(value.emplace_back());
    } else {
      fields(*this, value);
    }
  }
};

} // namespace fervor::runtime
