#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace headrace::cli {

bool is_terminal(std::FILE* stream);
// Of the terminal behind `stream`, or else 100.
std::size_t width_of(std::FILE* stream);

std::string grouped(std::uint64_t number);                         // 1,234,567
std::string counted(std::uint64_t number, std::string_view noun);  // 1 file, 2 files

// The first `text_columns` are aligned left, and the rest right.
std::string format_table(const std::vector<std::vector<std::string>>& rows,
                         std::size_t text_columns);

}  // namespace headrace::cli
