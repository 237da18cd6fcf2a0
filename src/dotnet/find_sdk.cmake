# Sets dotnet_root, dotnet_sdk and dotnet_references if there is a .NET 10 SDK. Nothing is cached, so one that is
# installed later is found by the next run of cmake. -DUSQL_DOTNET=OFF builds without C#.
option(USQL_DOTNET "Build the C# parts, if a .NET SDK is found" ON)
set(dotnet_sdk "")
if(NOT USQL_DOTNET)
  return()
endif()

string(REPLACE ":" ";" folders "$ENV{DOTNET_ROOT}:$ENV{PATH}")
set(cache "$ENV{XDG_CACHE_HOME}")
if(NOT cache)
  set(cache "$ENV{HOME}/.cache")
endif()
list(APPEND folders $ENV{CONDA_PREFIX}/lib/dotnet /usr/lib/dotnet /usr/lib64/dotnet /usr/share/dotnet
     $ENV{HOME}/.dotnet ${cache}/usql-mpi/dotnet/lib/dotnet ${cache}/usql-mpi/tools/lib/dotnet)
foreach(folder ${folders})
  get_filename_component(program ${folder}/dotnet REALPATH)
  get_filename_component(dotnet_root ${program} DIRECTORY)
  file(GLOB compilers ${dotnet_root}/sdk/10.*/Roslyn/bincore/csc.dll)
  file(GLOB packs ${dotnet_root}/packs/Microsoft.NETCore.App.Ref/10.*/ref/net10.0)
  if(compilers AND packs)
    # The oldest, since what is built against its Roslyn also runs with a newer one.
    list(GET compilers 0 compiler)
    list(GET packs 0 dotnet_references)
    get_filename_component(dotnet_sdk ${compiler}/../../.. ABSOLUTE)
    break()
  endif()
endforeach()
