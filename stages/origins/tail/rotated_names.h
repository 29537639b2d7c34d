#pragma once

#include <array>
#include <string_view>

// The names that rotation gives to `app.log`.
namespace headrace::source {

// Folders beside a log that are taken to hold its rotated files, without other proof.
constexpr std::array<std::string_view, 8> kArchiveFolders{
    "old", "archive", "archives", "archived", "rotated", "backup", "backups", "history"};

// Also for a compression that cannot be read, such as `.xz`.
bool has_compressed_name(std::string_view name);
std::string_view uncompressed_name(std::string_view name);
// For `app.log.1`, `app.log-20270104.gz`, `app.log.bak` or `app.log.gz`: whether it is of `live`.
bool has_rotation_suffix(std::string_view name, std::string_view live);
// The same for `app.1.log` or `app-2027-01-04.log.gz`, which may well be logs of their own.
bool has_rotation_infix(std::string_view name, std::string_view live);
// The same for `app.log.monday` or `app.bak`, which may be anything.
bool has_related_name(std::string_view name, std::string_view live);
// Such as `app.log.bak` or `app.log~`.
bool has_backup_name(std::string_view name);
// Whether the three differ only in their digits, and `name` comes between the others.
bool is_numbered_between(std::string_view name, std::string_view first, std::string_view last);

}  // namespace headrace::source
