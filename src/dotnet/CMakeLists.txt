add_layer(dotnet usql_expr external::xxhash ${CMAKE_DL_LIBS})

include(find_sdk.cmake)
if(NOT dotnet_sdk)
  message(STATUS "No .NET 10 SDK was found: scripts that need C# will not run")
  return()
endif()
message(STATUS "The .NET SDK: ${dotnet_sdk}")

# The program looks here, and in ../lib/usql-mpi once it is installed.
set(parts ${PROJECT_BINARY_DIR}/lib/usql-mpi)
file(GLOB base_library ${dotnet_references}/*.dll)
list(TRANSFORM base_library REPLACE ".+" "-r:\"\\0\"")
list(JOIN base_library "\n" base_library)
file(CONFIGURE OUTPUT base_library.rsp CONTENT "${base_library}\n")
configure_file(runtime/Usql.Runtime.runtimeconfig.json ${parts}/Usql.Runtime.runtimeconfig.json COPYONLY)

# Compiles the C# in FOLDERS to NAME.dll with the SDK's csc, which needs no project file and no network.
function(add_assembly name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;REFERENCES")
  list(TRANSFORM arg_FOLDERS APPEND /*.cs)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  list(TRANSFORM arg_REFERENCES PREPEND -r: OUTPUT_VARIABLE references)
  add_custom_command(OUTPUT ${parts}/${name}.dll
    COMMAND ${CMAKE_COMMAND} -E env DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_TieredPGO=0
            ${dotnet_root}/dotnet ${dotnet_sdk}/Roslyn/bincore/csc.dll -nologo -noconfig -target:library -optimize
            -unsafe -deterministic -warnaserror$<IF:$<BOOL:${USQL_WERROR}>,+,-> -out:${parts}/${name}.dll
            @${CMAKE_CURRENT_BINARY_DIR}/base_library.rsp ${references} ${sources}
    DEPENDS ${sources} ${arg_REFERENCES}
    COMMENT "Building ${name}.dll" VERBATIM)
  set(assemblies ${assemblies} ${parts}/${name}.dll PARENT_SCOPE)
endfunction()

add_assembly(Microsoft.Analytics.Types FOLDERS types)
add_assembly(Microsoft.Analytics.Interfaces FOLDERS interfaces REFERENCES ${assemblies})
set(user_library ${assemblies})
add_assembly(Microsoft.Analytics.UnitTest FOLDERS unit_test REFERENCES ${user_library})
add_assembly(Usql.Runtime FOLDERS runtime operators REFERENCES ${user_library})
add_assembly(Usql.Compiler FOLDERS compiler REFERENCES
  ${dotnet_sdk}/Roslyn/bincore/Microsoft.CodeAnalysis.dll ${dotnet_sdk}/Roslyn/bincore/Microsoft.CodeAnalysis.CSharp.dll)
add_custom_target(usql_assemblies DEPENDS ${assemblies})

# Where this machine's SDK is. Packages leave that out: on another machine, anyone might be able to make the folder.
file(CONFIGURE OUTPUT ${parts}/dotnet-root CONTENT "${dotnet_root}\n")
install(DIRECTORY ${parts} DESTINATION lib PATTERN dotnet-root EXCLUDE)
install(FILES ${parts}/dotnet-root DESTINATION lib/usql-mpi COMPONENT ThisMachine)
