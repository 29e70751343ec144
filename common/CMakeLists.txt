add_subdirectory(base)
add_subdirectory(measurement)
add_subdirectory(structure)
add_subdirectory(database)
