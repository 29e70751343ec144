culprit_command(hpcview main.cpp report_command.cpp)
target_link_libraries(hpcview PRIVATE culprit_report)
