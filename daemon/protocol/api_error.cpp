#include "daemon/protocol/api_error.h"

#include "expr/secrets.h"
#include "formats/reader.h"
#include "record/field_path.h"

namespace headrace::daemon {

ApiError ApiError::current() {
  try {
    throw;
  } catch (const ApiError& error) {
    return error;
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    return {BadRequest,
            "the request does not fit the API: " + std::string(what.substr(what.find("] ") + 2))};
  } catch (const SyntaxError& error) {
    return {BadRequest, hide_secrets(error.what()), {{"hint", error.hint}}};
  } catch (const FormatError& error) {
    return {Invalid, error.what()};
  } catch (const std::bad_alloc&) {
    return {Unavailable, "out of memory"};
  } catch (const std::exception& error) {
    return {Internal, hide_secrets(error.what())};
  }
}

ApiError body_too_large() {
  return {ApiError::TooLarge,
          "a request's body is at most " + std::to_string(kMaxBodyBytes) + " bytes"};
}

}  // namespace headrace::daemon
