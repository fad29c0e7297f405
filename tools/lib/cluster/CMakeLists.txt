_fdtdk_add_internal_library(
  cluster
  gres.cpp interruption.cpp node_probe.cpp sinfo.cpp slurm_probe.cpp srun.cpp survey.cpp
)
target_link_libraries(
  fdtdk_cluster
  PUBLIC fdtdk_compat
  PRIVATE fdtdk_machine fmt::fmt Threads::Threads
)
