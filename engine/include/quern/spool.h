#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace quern {

/// A list of texts that can be read many times and may outgrow memory, for a reducer that needs a
/// second look at its group. Get one from `Setup::spool`. A copy starts empty.
class Spool {
 public:
  Spool();
  /// What does not fit in `memory` bytes goes to an unnamed file in `temp_dir`.
  Spool(std::size_t memory, std::string temp_dir);
  Spool(const Spool& other);
  Spool& operator=(const Spool& other);
  ~Spool();

  [[nodiscard]] bool empty() const { return empty_; }
  void clear();
  void add(std::string_view text);
  /// In the order of `add`. Each view lasts for its call.
  void for_each(const std::function<void(std::string_view)>& visit);

 private:
  struct Contents;

  std::size_t memory_ = SIZE_MAX;
  std::string temp_dir_;
  std::unique_ptr<Contents> contents_;
  bool empty_ = true;
};

}  // namespace quern
