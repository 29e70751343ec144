add_library(culprit_query STATIC
  costs.cpp hot_spots.cpp identities.cpp imbalance.cpp metrics.cpp overview.cpp peers.cpp place.cpp
  tree.cpp views.cpp walk.cpp)
target_link_libraries(culprit_query PUBLIC culprit_database_reader)
