#!/usr/bin/env bash
# usage: sbatch [SLURM_OPTION]... slurm.sbatch [OPTION]... SCRIPT
# Runs a U-SQL script on the whole allocation, with one rank for each core. The folder that it is submitted from
# is the data root, unless --data-root names another. docs/cluster.md says how to size a job.
#SBATCH --job-name=usql
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=16
#SBATCH --mem-per-cpu=2G
#SBATCH --time=01:00:00
#SBATCH --requeue
set -euo pipefail

# Load the MPI that usql-mpi was built with here, as in: module load openmpi

# A job that is put back in the queue keeps its number, and so goes on from its finished stages. To go on after
# a time limit, submit it again with USQL_CHECKPOINT naming the folder that it left.
checkpoint=${USQL_CHECKPOINT:-$SLURM_SUBMIT_DIR/usql-checkpoint-$SLURM_JOB_ID}

mpirun "${USQL_MPI:-usql-mpi}" --checkpoint "$checkpoint" "$@"
