#!/bin/sh
# sbatch examples/tune.sbatch MODEL FOLDER [FLAGS OF RUN...]
# A job that is requeued goes on where it was, on whichever node it gets. So does the same command a second time.
#SBATCH --job-name=tunedeck
#SBATCH --cpus-per-task=16
#SBATCH --mem=32G
#SBATCH --time=4:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# For a GPU, give sbatch --gpus=1 and give run --target cuda.

model=$1 folder=$2
shift 2
# Slurm tells `run` its time limit from version 23.02. This deadline is for earlier ones.
exec tunedeck run "$model" -o "$folder" --deadline 3h55m "$@"
