#pragma once

#include <memory>
#include <optional>
#include <type_traits>

namespace nvbench {

/// Keeps one expensive value, such as a benchmark's input, until its key changes. Put the key's
/// axis last: the first value axis varies fastest.
template <typename Key, typename Value>
struct memo {
  /// The value for `key`, from `build(key)` or `build()` if it is not the one that is held. The old
  /// value is freed first, so that two never share the memory.
  template <typename Build>
  Value& get(const Key& key, Build&& build) {
    if (!m_value || !(*m_key == key)) {
      m_value.reset();
      m_key.emplace(key);
      if constexpr (std::is_invocable_v<Build&, const Key&>) {
        m_value.reset(new Value(build(*m_key)));
      } else {
        m_value.reset(new Value(build()));
      }
    }
    return *m_value;
  }

private:
  std::optional<Key> m_key;
  std::unique_ptr<Value> m_value;
};

}  // namespace nvbench
