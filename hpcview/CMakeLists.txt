add_subdirectory(query)
add_subdirectory(report)
add_subdirectory(cli)
