add_library(culprit_report STATIC
  fields.cpp folding.cpp heading_text.cpp hot_path_text.cpp labels.cpp names.cpp numbers.cpp
  records.cpp report.cpp screen.cpp subject.cpp summary_data.cpp summary_text.cpp view_data.cpp
  view_text.cpp)
target_link_libraries(culprit_report PUBLIC culprit_query PRIVATE fmt::fmt)
