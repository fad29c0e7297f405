#!/usr/bin/env bash
# sbatch job.sbatch PROGRAM gpu 700
#
# One rank for each GPU. 1436^3 cells take 180 GB, or 23 GB on each of these eight.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=02:00:00
set -euo pipefail

export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
# mpiexec takes the nodes and the ranks from Slurm. Where Slurm was built with PMIx, srun works too.
mpiexec --bind-to none "$@"
