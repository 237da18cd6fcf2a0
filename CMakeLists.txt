cmake_minimum_required(VERSION 3.18)
# C++ is only the few lines of glue in src/column that reach <charconv>.
project(usql-mpi VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(USQL_WERROR "Treat warnings as errors" OFF)
option(USQL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # libraries from modules are found where the build found them
add_compile_definitions(_GNU_SOURCE)
# Fields left out of an initializer are meant to be zero.
# Fused multiply-add would make results differ from .NET's, and from node to node.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
if(USQL_WERROR)
  add_compile_options(-Werror)
endif()
if(USQL_SANITIZE)
  add_compile_options(-g -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})

# Finds a library in the system's folders or under CMAKE_PREFIX_PATH, as the target external::NAME.
function(find_external name header)
  find_path(${name}_INCLUDE_DIR ${header} HINTS ENV CPATH REQUIRED)
  find_library(${name}_LIBRARY ${name} HINTS ENV LIBRARY_PATH REQUIRED)
  add_library(external::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(external::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 REQUIRED COMPONENTS C)
find_external(zstd zstd.h)
find_external(csv csv.h)
find_external(xxhash xxhash.h)
find_external(utf8proc utf8proc.h)
find_external(pcre2-8 pcre2.h)
find_external(isal isa-l/igzip_lib.h)
find_external(snappy snappy-c.h)
find_external(lz4 lz4.h)
find_external(brotlidec brotli/decode.h)
find_external(brotlienc brotli/encode.h)
find_external(jansson jansson.h)
find_external(sqlite3 sqlite3.h)

# Makes the library usql_NAME of every source file in the calling folder.
function(add_layer name)
  file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
  add_library(usql_${name} STATIC ${sources})
  target_link_libraries(usql_${name} PUBLIC ${ARGN})
endfunction()

# A layer may use only those before it.
foreach(layer src/base src/column src/syntax src/expr partition src/dotnet src/formats src/catalog
              src/bind src/plan src/lsp src/operators shuffle cluster src/cli)
  add_subdirectory(${layer})
  get_filename_component(name ${layer} NAME)
  string(APPEND usable ${name})
  file(GLOB files CONFIGURE_DEPENDS ${layer}/*.c ${layer}/*.cpp ${layer}/*.h)
  add_custom_command(OUTPUT ${name}.checked DEPENDS ${files} COMMENT "Checking the includes of ${layer}" VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/${layer} -DUSABLE=${usable}
            -P ${PROJECT_SOURCE_DIR}/scripts/check_layer.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${name}.checked)
  list(APPEND checks ${name}.checked)
  string(APPEND usable ,)
endforeach()
add_custom_target(check_layers DEPENDS ${checks})
add_dependencies(usql-mpi check_layers)

enable_testing()
add_subdirectory(tests)
add_subdirectory(scripts/package)
