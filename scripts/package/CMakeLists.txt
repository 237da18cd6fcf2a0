# What `cmake --install` adds to the program and its .NET parts, and the packages that CPack makes of it all.
configure_file(usql-mpi.1.in usql-mpi.1 @ONLY)
configure_file(modulefile.in modulefile @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/usql-mpi.1 DESTINATION share/man/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/modulefile DESTINATION share/modulefiles/usql-mpi RENAME ${PROJECT_VERSION})
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME usql-mpi)

set(manual share/doc/usql-mpi)
install(FILES ../../README.md ../../CHANGELOG.md ../../LICENSE DESTINATION ${manual})
install(DIRECTORY ../../docs DESTINATION ${manual} PATTERN out EXCLUDE)
install(FILES ../../cluster/slurm.sbatch ../../cluster/job.pbs DESTINATION ${manual}/cluster)

set(CPACK_GENERATOR DEB)
# All but the component ThisMachine.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} Unspecified /)
set(CPACK_PACKAGE_CONTACT "The usql-mpi authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "U-SQL as a batch engine over MPI")
set(CPACK_PACKAGE_DESCRIPTION "Runs the scripts of Azure Data Lake Analytics and of Data Accelerator over files,
on a laptop or a cluster. Scripts with C# of their own also need the .NET 10 SDK.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS dotnet-sdk-10.0)

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME usql-mpi-${PROJECT_VERSION})
# These match whole paths, and the folders above the source may have any name.
string(REGEX REPLACE "[][+.*?()^$|]" "\\\\\\0" top ${PROJECT_SOURCE_DIR})
set(CPACK_SOURCE_IGNORE_FILES "^${top}/(build[^/]*|\\.git|\\.[a-z]+_cache|docs/examples/.*/out)(/|$)" "/__pycache__/")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
