#pragma once

namespace fdtdk::exit_status {

inline constexpr int success = 0;
inline constexpr int fails = 1;
inline constexpr int bad_input = 2;  ///< Damaged or unreadable files, and wrong usage.
inline constexpr int unknown = 3;

inline constexpr const char* summary =
    "Exit status: 0 it runs, 1 it fails, 2 unreadable input or wrong usage, 3 unknown or nothing "
    "to judge.";

}  // namespace fdtdk::exit_status
