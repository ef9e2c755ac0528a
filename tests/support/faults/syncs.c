// Preloaded, it appends the inode of each file or folder that is synced to the file $SYNCS.
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int fsync(int descriptor) {
  struct stat found;
  FILE* log = fopen(getenv("SYNCS"), "a");
  if (!fstat(descriptor, &found)) fprintf(log, "%lu\n", found.st_ino);
  fclose(log);
  return syscall(SYS_fsync, descriptor);
}
