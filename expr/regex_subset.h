#pragma once

#include <string_view>

namespace headrace::expr {

// Whether RE2 and PCRE2 give `pattern`, which RE2 accepts, the same matches and groups.
//
// Both prefer the leftmost match, then the earlier alternative and the greedier repeat. They part
// ways over repeated groups that can match nothing, and over the meaning of some syntax. So this
// admits only: literals; `.`, `^` and `$`; `\d \D \w \W \t \n \r` and escaped punctuation; simple
// classes; repeats of one character; alternatives; and plain groups that are not repeated.
bool engines_agree_on(std::string_view pattern);

}  // namespace headrace::expr
