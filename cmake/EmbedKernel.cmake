# Writes a C++ file that defines voxcl::${CLASS}::GetOpenCLSource(), from ${ROOT}/${KERNEL}.
# The text becomes a byte array, because some compilers limit the length of a string literal.

# Includes are resolved here, since no kernel file exists at run time.
function(read_kernel path result)
  file(READ "${ROOT}/${path}" text)
  string(REGEX MATCHALL "#include \"[^\"]+\"" includes "${text}")
  foreach(include IN LISTS includes)
    string(REGEX REPLACE "#include \"([^\"]+)\"" "\\1" included_path "${include}")
    read_kernel("${included_path}" included)
    string(REPLACE "${include}" "${included}" text "${text}")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

read_kernel("${KERNEL}" source)
string(HEX "${source}" hex)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE "${OUTPUT}" "// Generated from kernels/${KERNEL}.
#include <${HEADER}>

const char* voxcl::${CLASS}::GetOpenCLSource() {
  static const unsigned char kSource[] = {${bytes}0};
  return reinterpret_cast<const char*>(kSource);
}
")
